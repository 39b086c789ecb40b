import { type AgentError, amendError, attemptErrorData } from "../../contract/agent-error.ts";
import { compact } from "../../contract/json.ts";
import type { AgentResponse } from "../../contract/response.ts";
import type { Target } from "../../contract/runtime.ts";
import type { FolderChanges } from "../workspace/folder-watch.ts";
import { type ChainRun, mustStop, skip } from "./chain-run.ts";
import { judge } from "./judge.ts";
import { memberRequest } from "./member-request.ts";
import type { Step } from "./route.ts";
import { type MemberCall, type MemberResult, runMember } from "./run-member.ts";
import { tryLeaf } from "./try-leaf.ts";

export type StepOutcome<T> =
  | { readonly response: AgentResponse<T>; readonly error?: undefined }
  | {
      readonly error: AgentError;
      readonly response?: undefined;
      /** Its answer was rejected, and this step gets another try. */
      readonly goesBack?: Step | undefined;
    };

/** Runs one step, judges its answer, and ends its attempt with what the chain has learnt. `undefined`: skipped. */
export async function tryStep<T>(
  chain: ChainRun<T>,
  step: Step,
  { mayRetry, ...call }: MemberCall & { readonly mayRetry: boolean },
): Promise<StepOutcome<T> | undefined> {
  const { run } = chain;
  const { entries } = run.journal;
  // A handler of `attempt-end` may be looking at the folder, which the next member would change under it.
  if (entries.findLast(({ type }) => type === "attempt-end" || type === "attempt-start")) await run.caughtUp();
  const first = entries.length;
  const request = memberRequest(chain, step);
  const ran = await (step.isLeaf ? tryLeaf(chain, step, request, call) : runMember(chain, step, request, call));
  if (!ran) return undefined;
  const result = await judge(chain, ran);
  if (!result.error) {
    if (result.attempt) run.emit({ type: "attempt-end", attempt: result.attempt });
    return result;
  }

  const { attempt, rejection } = result;
  const goesBack = mayRetry && rejection !== undefined;
  const found = attempt && (await changesBy(chain, rejection === undefined ? step.target : undefined, result));
  const sideEffects = result.hasActed || result.error.sideEffects || Boolean(found?.changes.length);
  const halted = result.error.halted || (!goesBack && mustStop(chain, sideEffects)) || undefined;
  const error = amendError(result.error, { sideEffects, halted });
  if (attempt) {
    const ended = { ...attempt, outcome: "failed" as const, error: attemptErrorData(error), changes: found?.changes };
    const notes = { rejection, vendor: ran.response?.session?.vendor, moreChanges: found && !found.isComplete };
    run.emit({ type: "attempt-end", attempt: compact(ended) }, notes);
  } else if (!entries.slice(first).some((entry) => "attempt" in entry) && !run.signal.aborted) {
    // A nested chain that had nobody to try has left no record of why.
    skip(chain, step.target, error);
  }
  return { error, goesBack: goesBack ? (ran.step ?? step) : undefined };
}

async function changesBy(
  { run }: ChainRun<unknown>,
  target: Target | undefined,
  { error, hasActed }: MemberResult<unknown>,
): Promise<FolderChanges | undefined> {
  // A runtime that states its abilities accounts for its own changes; edits by others in the folder are not its doing.
  const mayHaveChanged = hasActed || error?.sideEffects || target?.supports.files === undefined;
  return mayHaveChanged && !run.signal.aborted ? run.controls.folder.after() : undefined;
}
