import { AgentError } from "../../contract/agent-error.ts";
import type { AgentResponse } from "../../contract/response.ts";
import { taskOf } from "../run/run-context.ts";
import { sleep, untilAborted } from "../run/timers.ts";
import { type ChainRun, refusalOf, remainingCostUsd, skip } from "./chain-run.ts";
import { earliestRetryAt, exhaustedError } from "./exhausted.ts";
import { judge } from "./judge.ts";
import { isAnyReady, Plan } from "./readiness.ts";
import { Router, type Step } from "./route.ts";
import { type MemberResult, memberRequest, runMember } from "./run-member.ts";
import { tryLeaf } from "./try-leaf.ts";

/** The one attempt loop: tries the members in order until one answers, or the run may not go on. */
export async function attemptLoop<T>(chain: ChainRun<T>): Promise<AgentResponse<T>> {
  const { definition, run, context } = chain;
  const isOutermost = run.context.healthStore === undefined;
  while (true) {
    const firstAttempt = run.tally.attempts.length;
    const { response, error } = await passOverMembers(chain);
    if (response) return response;
    const attempts = run.tally.attempts.slice(firstAttempt);
    if (isOutermost && context.progress.probes === "deferred") context.progress.probes = "joining";
    else if (!(await waitedForReset(chain, earliestRetryAt(attempts))))
      throw exhaustedError(definition.id, attempts, error);
  }
}

async function passOverMembers<T>(chain: ChainRun<T>): Promise<{ response?: AgentResponse<T>; error?: AgentError }> {
  const { definition, run, context, hookContext } = chain;
  const { request, signal } = run;
  const members = await untilAborted(definition.members({ credentials: request.credentials, signal }), signal);
  const planned = definition.plan?.({ ...request, prompt: taskOf(request, context) }, hookContext);
  const plan = new Plan(planned ? await untilAborted(planned, signal) : members);
  const router = new Router(chain, members);
  let error: AgentError | undefined;
  let position = 0;

  for (const candidate of plan.from(0)) {
    const rest = ++position;
    // A failed lookahead only means that the member keeps its own patience.
    const isFallbackReady = (): Promise<boolean> => isAnyReady(chain, router, plan.from(rest)).catch(() => false);
    const { target, steps } = await router.stepsFor(candidate);
    if (steps.length === 0) {
      const message = `There is no model configured for fallback runtime ${target.runtime}, and ${request.model} is not one of its own. Give it a model, or list one in fallbackModels.`;
      skip(
        chain,
        target,
        refusalOf(chain, target) ?? new AgentError({ kind: "model_not_found", scope: "request", message }),
      );
    }
    for (const step of steps) {
      const result = await tryStep(chain, step, isFallbackReady);
      if (result?.response) return result;
      signal.throwIfAborted();
      error = result?.error ?? error;
      if (result) stopIfBarred(chain, result.error);
    }
  }
  return { error };
}

async function tryStep<T>(
  chain: ChainRun<T>,
  step: Step,
  isFallbackReady: () => Promise<boolean>,
): Promise<MemberResult<T> | undefined> {
  const { run } = chain;
  const request = memberRequest(chain, step, isFallbackReady);
  const attemptsBefore = run.tally.attempts.length;
  const ran = await (step.isLeaf ? tryLeaf(chain, step, request, isFallbackReady) : runMember(chain, step, request));
  const result = ran && (await judge(chain, ran));
  if (result?.attempt) run.emit({ type: "attempt-end", attempt: result.attempt });
  // A nested chain that had nobody to try has left no record of why.
  else if (result?.error && run.tally.attempts.length === attemptsBefore && !run.signal.aborted)
    skip(chain, step.target, result.error);
  return result;
}

function stopIfBarred(chain: ChainRun<unknown>, error: AgentError): void {
  const { context, handoff, run } = chain;
  const { progress } = context;
  progress.isHalted ||= context.stopsAfterSideEffects && (handoff.hasSideEffects || error.sideEffects);
  if (progress.isHalted) throw error;
  if ((remainingCostUsd(chain) ?? Infinity) > 0) return;
  progress.isHalted = true;
  const message = `The run has spent its maxCostUsd of $${run.request.maxCostUsd}, so no other member was tried. Raise it to go on.`;
  throw new AgentError({ kind: "budget_exceeded", message, cause: error });
}

/** Waiting needs a deadline: a weekly quota would otherwise hang the run for days. */
async function waitedForReset(chain: ChainRun<unknown>, retryAt: number | undefined): Promise<boolean> {
  const { definition, run, context } = chain;
  const { deadline, progress } = context;
  if (!definition.waitForReset || retryAt === undefined || deadline === undefined || retryAt >= deadline) return false;
  if (await run.context.isFallbackReady?.()) return false;
  run.warn({
    code: "waiting_for_reset",
    message: `Every member is down. Waiting until ${new Date(retryAt).toISOString()}.`,
  });
  // Timers can fire a millisecond before the clock agrees.
  do await sleep(Math.max(1, retryAt - Date.now()), run.signal);
  while (Date.now() < retryAt);
  for (const [key, failure] of progress.failures ?? []) {
    if ((failure.retryAt ?? Infinity) <= Date.now()) progress.failures?.delete(key);
  }
  return true;
}
