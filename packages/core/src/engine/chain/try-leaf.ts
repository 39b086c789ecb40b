import { AgentError, amendError, attemptErrorData, toAgentError } from "../../contract/agent-error.ts";
import type { AgentRequest } from "../../contract/request.ts";
import type { Standing } from "../health/health-book.ts";
import { hasTools } from "../leaf/target.ts";
import { Admissions } from "./admission.ts";
import { attemptOn, type ChainRun, refusalOf, skip } from "./chain-run.ts";
import type { Step } from "./route.ts";
import { type MemberCall, type MemberResult, runMember } from "./run-member.ts";

/** Tries one leaf, keeping its health and its admissions. `undefined` when it was skipped. */
export async function tryLeaf<T>(
  chain: ChainRun<T>,
  step: Step,
  request: AgentRequest<T>,
  call: MemberCall,
): Promise<MemberResult<T> | undefined> {
  const { health, policy, run } = chain;
  const target = { ...step.target, account: step.target.account ?? policy.account };
  const refusal = refusalOf(chain, target);
  const standing: Standing = refusal ? { obstacle: refusal, lapsed: [] } : await health.standingOf(target);
  if (standing.obstacle) return void skip(chain, target, standing.obstacle);

  const isProbing = standing.lapsed.length > 0 && (await health.claimProbe(standing));
  const isProbedElsewhere = standing.lapsed.length > 0 && !isProbing;
  if (isProbedElsewhere && run.controls.health.probes !== "joining" && (await call.isFallbackReady())) {
    run.controls.health.probes = "deferred";
    const message = `${target.runtime} is being tried again by another call, after its cooldown.`;
    const { kind = "unavailable", scope } = standing.lapsed[0]?.record ?? {};
    return void skip(chain, target, new AgentError({ kind, scope, message, runtime: target.runtime }));
  }

  try {
    return await admitAndRun(chain, { ...step, target }, request, standing, call);
  } finally {
    if (isProbing) await health.releaseProbe(standing);
  }
}

async function admitAndRun<T>(
  chain: ChainRun<T>,
  step: Step,
  request: AgentRequest<T>,
  standing: Standing,
  call: MemberCall,
): Promise<MemberResult<T> | undefined> {
  const { run, health } = chain;
  const { target } = step;
  const admissions = new Admissions(chain);
  const mayWrite = hasTools(request) || (target.supports.files !== false && request.permission !== "read-only");
  try {
    await admissions.request(target, request);
    if (mayWrite && request.cwd !== undefined) await run.controls.folder.before(request.cwd);
    run.signal.throwIfAborted();
  } catch (thrown) {
    const refused = toAgentError(thrown, target.runtime);
    const reason = amendError(refused, { sideEffects: false, halted: isOverBudget(refused) || undefined });
    await admissions.settle(run.signal.aborted ? attemptOn(target, "skipped", reason) : skip(chain, target, reason));
    return reason.halted ? { error: reason, attempt: undefined, hasActed: false } : undefined;
  }

  const isCapLowered = admissions.maxCostUsd < (request.maxCostUsd ?? Infinity);
  const capped = isCapLowered ? { ...request, maxCostUsd: admissions.maxCostUsd } : request;
  let recovery: Promise<void> | undefined;
  const onOutput = (): void => {
    recovery = health.recordRecovery(target, standing, false);
  };
  const result = await runMember(chain, step, capped, { ...call, onOutput });
  await recovery;
  await admissions.settle(result.attempt ?? attemptOn(target, "failed", result.error));
  if (!result.error) {
    await health.recordRecovery(target, standing, true);
    await health.recordAnswer(target, request.prompt);
    return result;
  }

  const { kind, halted } = result.error;
  const { scope, retryAt } = await health.recordFailure(target, attemptErrorData(result.error));
  // When it was an admission's cap that ran out, the next member may have a budget of its own.
  const ending =
    kind === "budget_exceeded" && isCapLowered
      ? { scope: "account" as const, halted }
      : { scope, halted: halted || isOverBudget(result.error) || undefined };
  return { ...result, error: amendError(result.error, { retryAt, ...ending }) };
}

function isOverBudget({ kind, scope }: AgentError): boolean {
  return kind === "budget_exceeded" && scope === "request";
}
