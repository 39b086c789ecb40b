import { AgentError, amendError, attemptErrorData, messageOf } from "../../contract/agent-error.ts";
import { taskOf } from "../run/run-context.ts";
import { untilAborted } from "../run/timers.ts";
import type { ChainRun } from "./chain-run.ts";
import { noteFailure } from "./note-failure.ts";
import type { MemberResult } from "./run-member.ts";

/** Applies the chain's `accept` check. A rejected answer becomes a failed attempt that cools nothing. */
export async function judge<T>(chain: ChainRun<T>, result: MemberResult<T>): Promise<MemberResult<T>> {
  const { definition, run, context } = chain;
  const { response, attempt } = result;
  if (!definition.accept || !response) return result;
  const { runtime, text: partialText } = response;
  let error: AgentError;
  try {
    const request = { ...run.request, prompt: taskOf(run.request, context), signal: run.signal };
    const verdict = await untilAborted(definition.accept(response, request), run.signal);
    if (verdict === true) return result;
    const message = `Its answer was not accepted${verdict ? `: ${verdict}` : "."}`;
    error = new AgentError({ kind: "invalid_output", message, runtime, partialText });
  } catch (cause) {
    context.progress.isHalted = true;
    const message = `The chain's accept check threw: ${messageOf(cause)}`;
    error = run.signal.aborted
      ? run.signal.reason
      : new AgentError({ kind: "crashed", scope: "request", message, cause });
  }
  const sideEffects = await noteFailure(chain, { runtime, supports: {} }, error, error.message);
  error = amendError(error, { sideEffects, partialText });
  return { error, attempt: attempt && { ...attempt, outcome: "failed", error: attemptErrorData(error) } };
}
