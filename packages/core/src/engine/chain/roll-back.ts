import { AgentError, messageOf } from "../../contract/agent-error.ts";
import { attemptsOf } from "../journal/attempts.ts";
import type { ChainRun } from "./chain-run.ts";
import { named } from "./changed-files.ts";

/** Undoes the attempts since the journal had `first` entries. Throws a halt when it cannot. */
export async function rollBack({ run }: ChainRun<unknown>, first: number, failure: AgentError): Promise<void> {
  // A handler of `attempt-end` may be looking at what the attempt left.
  await run.caughtUp();
  const restored = await run.controls.folder?.rollBack().catch((cause: unknown) => {
    const message = `The run was stopped, as the files could not be rolled back: ${messageOf(cause)}. Look at them before you go on. The attempt had ended in: ${failure.message}`;
    throw new AgentError({
      kind: "crashed",
      scope: "request",
      message,
      sideEffects: true,
      halted: true,
      cause: failure,
    });
  });
  if (!restored) return;
  const { patch, omitted, isComplete, hasNewCommits } = restored;
  const stayed = new Set(omitted);
  const changes = restored.changes.filter(({ path }) => !stayed.has(path));
  const attemptCount = attemptsOf(run.journal.entries.slice(first)).length;
  if (patch) run.emit({ type: "rollback", attemptCount, changes, patch });

  const left = [
    omitted.length > 0 && `${named(omitted)}, too large or closed to keep`,
    !isComplete && "any changes in folders too large or closed to check",
    hasNewCommits && "the agent's commits or its change of branch",
  ].filter(Boolean);
  if (left.length > 0)
    run.warn({ code: "rollback_incomplete", message: `The rollback did not undo ${left.join("; ")}.` });
}

/** A member that worked in a private copy took its edits with it, so whoever comes next must not count on them. */
export function noteLostCopy({ run }: ChainRun<unknown>, first: number): void {
  const { folder } = run.controls;
  if (!folder?.usedCopy) return;
  folder.usedCopy = false;
  run.emit({ type: "rollback", attemptCount: attemptsOf(run.journal.entries.slice(first)).length });
  run.journal.append({ type: "files" });
}
