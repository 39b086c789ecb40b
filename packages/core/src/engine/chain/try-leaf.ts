import { AgentError, amendError, attemptErrorData, toAgentError } from "../../contract/agent-error.ts";
import { extended } from "../../contract/json.ts";
import type { Standing } from "../health/health-book.ts";
import { hasTools } from "../leaf/target.ts";
import type { RequestWithContext } from "../run/run-context.ts";
import { Admissions } from "./admission.ts";
import { attemptOn, type ChainRun, refusalOf, skip } from "./chain-run.ts";
import { noteFailure } from "./note-failure.ts";
import type { Step } from "./route.ts";
import { type MemberResult, runMember } from "./run-member.ts";

/** Tries one leaf, keeping its health and its admissions. `undefined` when it was skipped. */
export async function tryLeaf<T>(
  chain: ChainRun<T>,
  step: Step,
  request: RequestWithContext<T>,
  isFallbackReady: () => Promise<boolean>,
): Promise<MemberResult<T> | undefined> {
  const { health, context } = chain;
  const target = extended(step.target, { account: step.target.account ?? context.account });
  const refusal = refusalOf(chain, target);
  const standing: Standing = refusal ? { obstacle: refusal, lapsed: [] } : await health.standingOf(target);
  if (standing.obstacle) return void skip(chain, target, standing.obstacle);

  const isProbing = standing.lapsed.length > 0 && (await health.claimProbe(standing));
  if (standing.lapsed.length > 0 && !isProbing && context.progress.probes !== "joining" && (await isFallbackReady())) {
    context.progress.probes = "deferred";
    const message = `${target.runtime} is being tried again by another call, after its cooldown.`;
    const { kind = "unavailable", scope } = standing.lapsed[0]?.record ?? {};
    return void skip(chain, target, new AgentError({ kind, scope, message, runtime: target.runtime }));
  }

  try {
    return await admitAndRun(chain, { ...step, target }, request, standing);
  } finally {
    if (isProbing) await health.releaseProbe(standing);
  }
}

async function admitAndRun<T>(
  chain: ChainRun<T>,
  step: Step,
  request: RequestWithContext<T>,
  standing: Standing,
): Promise<MemberResult<T> | undefined> {
  const { run, health, handoff, context } = chain;
  const { target } = step;
  const admissions = new Admissions(chain);
  const mayWrite = hasTools(request) || (target.supports.files !== false && request.permission !== "read-only");
  try {
    await admissions.request(target, request);
    if (mayWrite && request.cwd !== undefined) await handoff.watch(request.cwd);
    run.signal.throwIfAborted();
  } catch (thrown) {
    const reason = amendError(toAgentError(thrown, target.runtime), { sideEffects: false });
    await admissions.settle(run.signal.aborted ? attemptOn(target, "skipped", reason) : skip(chain, target, reason));
    if (reason.kind !== "budget_exceeded" || reason.scope !== "request") return undefined;
    context.progress.isHalted = true;
    return { error: reason, attempt: undefined };
  }

  const isCapLowered = admissions.maxCostUsd < (request.maxCostUsd ?? Infinity);
  const capped = isCapLowered ? { ...request, maxCostUsd: admissions.maxCostUsd } : request;
  let recovery: Promise<void> | undefined;
  const result = await runMember(chain, step, capped, () => {
    recovery = health.recordRecovery(target, standing, false);
  });
  await recovery;
  const attempt = result.attempt ?? attemptOn(target, "failed", result.error);
  await admissions.settle(attempt);
  if (!result.error) {
    await health.recordRecovery(target, standing, true);
    return result;
  }

  const { kind, scope } = result.error;
  const [retryAt, sideEffects] = await Promise.all([
    health.recordFailure(target, attemptErrorData(result.error)),
    noteFailure(chain, target, result.error, kind),
  ]);
  // When it was an admission's cap that ran out, the next member may have a budget of its own.
  const isOwnBudget = kind === "budget_exceeded" && isCapLowered;
  if (kind === "budget_exceeded" && scope === "request" && !isOwnBudget) context.progress.isHalted = true;
  const error = amendError(result.error, { retryAt, sideEffects, scope: isOwnBudget ? "account" : scope });
  return { error, attempt: { ...attempt, error: attemptErrorData(error) } };
}
