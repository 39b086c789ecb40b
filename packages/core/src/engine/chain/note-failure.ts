import type { AgentError } from "../../contract/agent-error.ts";
import type { Target } from "../../contract/runtime.ts";
import type { ChainRun } from "./chain-run.ts";

/** Adds the attempt that just ended to the handoff record, and says whether it may have changed something. */
export async function noteFailure(
  { run, handoff }: ChainRun<unknown>,
  { runtime, supports }: Pick<Target, "runtime" | "supports">,
  error: AgentError,
  ending: string,
): Promise<boolean> {
  const toolCalls = run.tally.callsOfLastAttempt;
  const isReported = error.sideEffects || toolCalls.some((call) => !call.readOnly);
  // A runtime that states its abilities accounts for its own changes; edits by others in the folder are not its doing.
  const needsScan = !run.signal.aborted && (isReported || supports.files === undefined);
  const sideEffects = (needsScan && (await handoff.rescan())) || isReported;
  handoff.hasSideEffects ||= sideEffects;
  if (sideEffects || ending !== error.kind) {
    handoff.attempts.push({ runtime, ending, toolCalls, lastText: error.partialText });
  }
  return sideEffects;
}
