import { amendError } from "../../contract/agent-error.ts";
import type { AgentRequest } from "../../contract/request.ts";
import { AccountSwap } from "./account-swap.ts";
import { attemptOn, type ChainRun, skip } from "./chain-run.ts";
import { largeLengthOf, overflowOf } from "./context-fit.ts";
import type { Step } from "./route.ts";
import { type MemberCall, type MemberResult, runMember } from "./run-member.ts";
import { Seat } from "./seat.ts";

/** Tries one leaf, keeping its health and its admissions. `undefined` when it was skipped. */
export async function tryLeaf<T>(
  chain: ChainRun<T>,
  step: Step,
  request: AgentRequest<T>,
  call: MemberCall,
): Promise<MemberResult<T> | undefined> {
  const { run } = chain;
  const length = largeLengthOf(request, step);
  const overflow = length && (await overflowOf(step, request, length, run.signal));
  // The data may be out of date, so with nobody else to ask the vendor has the last word.
  if (overflow && (!call.queue.isLastModel || (await call.isFallbackReady()))) {
    skip(chain, step.target, overflow);
    return undefined;
  }
  const first = await Seat.take(chain, step, request, call.isFallbackReady);
  if (!(first instanceof Seat)) {
    if (!run.signal.aborted) run.emit({ type: "attempt-skip", attempt: first.skipped });
    return first.reason.halted ? { error: first.reason, attempt: undefined, hasActed: false } : undefined;
  }

  const swap = new AccountSwap(chain, first, call);
  try {
    const hooks = { onOutput: () => swap.seat.noteOutput(), changeAccount: swap.changeAccount };
    const result = await runMember(
      chain,
      first.step,
      { ...request, maxCostUsd: first.maxCostUsd },
      { ...call, ...hooks },
    );
    const { seat } = swap;
    const attempt = result.attempt ?? attemptOn(seat.step.target, "failed", result.error);
    const ending = await seat.leave(attempt, result.error, !swap.requeues(result.error));
    return result.error ? { ...result, error: amendError(result.error, ending) } : { ...result, step: seat.step };
  } finally {
    await swap.seat.release();
  }
}
