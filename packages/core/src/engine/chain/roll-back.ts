import { AgentError, amendError, messageOf } from "../../contract/agent-error.ts";
import { compact } from "../../contract/json.ts";
import type { ChainRun } from "./chain-run.ts";
import { named } from "./changed-files.ts";

/** Undoes the attempts since position `start` in the record. Throws a halt when it cannot. */
export async function rollBack({ run }: ChainRun<unknown>, start: number, failure: AgentError): Promise<void> {
  // A handler of `attempt-end` may be looking at what the attempt left.
  await run.caughtUp();
  const { folder } = run.controls;
  const restored = await folder?.rollBack().catch(async (cause: unknown) => {
    const savedIn = (AgentError.is(cause) && cause.savedIn) || (await folder.keepOriginals());
    const advice = savedIn ? `What is not in place is saved in ${savedIn}` : "Look at them before you go on";
    const message = `The run was stopped, as the files could not be rolled back: ${messageOf(cause)}. ${advice}. The attempt had ended in: ${failure.message}`;
    throw new AgentError({
      kind: "crashed",
      scope: "request",
      message,
      sideEffects: true,
      halted: true,
      savedIn,
      cause: failure,
    });
  });
  if (!restored) return;
  const { patch, omitted, isComplete, hasNewCommits, isIndexLeft, savedIn } = restored;
  const stayed = new Set(omitted);
  const changes = restored.changes.filter(({ path }) => !stayed.has(path));
  const attemptCount = run.record.attemptsSince(start).length;
  if (savedIn || changes.length > 0) run.emit(compact({ type: "rollback", attemptCount, changes, patch, savedIn }));

  const left = [
    omitted.length > 0 && `${named(omitted)}, too large, closed or perhaps in use`,
    !isComplete && "any changes in folders too large or closed to check",
    run.request.additionalDirectories?.length && "any edits in additionalDirectories",
    hasNewCommits && "the agent's commits or its change of branch",
    isIndexLeft && "what the agent staged, as Git's index is locked",
  ].filter(Boolean);
  if (left.length === 0) return;
  const where = savedIn ? ` What it saved is in ${savedIn}.` : "";
  run.warn({ code: "rollback_incomplete", message: `The rollback did not undo ${left.join("; ")}.${where}` });
}

/** A run that is stopped stays as it is, but the user's overwritten work must not go with its checkpoint. */
export async function stopWithoutRollback({ run }: ChainRun<unknown>): Promise<void> {
  const savedIn = await run.controls.folder?.keepOriginals();
  if (savedIn) throw amendError(run.signal.reason, { savedIn });
}

/** A member that worked in a private copy took its edits with it, so whoever comes next must not count on them. */
export function noteLostCopy({ run, policy }: ChainRun<unknown>, start: number, failure: AgentError | undefined): void {
  const { folder } = run.controls;
  if (!folder?.usedCopy) return;
  folder.usedCopy = false;
  const attemptCount = run.record.attemptsSince(start).length;
  run.emit(compact({ type: "rollback", attemptCount, savedIn: failure?.savedIn ?? folder.nested?.savedIn }));
  // Inside another copy, this entry would close that one too.
  if (policy.copiedFrom === undefined) run.record.append({ type: "files" });
}
