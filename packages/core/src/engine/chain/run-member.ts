import { type AgentError, toAgentError } from "../../contract/agent-error.ts";
import type { AgentEvent } from "../../contract/events.ts";
import { compact, extended } from "../../contract/json.ts";
import type { AgentResponse, Attempt } from "../../contract/response.ts";
import { renderHandoff } from "../handoff/render-handoff.ts";
import { CONTEXT, type RequestWithContext, type RunContext, taskOf } from "../run/run-context.ts";
import { runWithin } from "../run/start-run.ts";
import { attemptOn, type ChainRun, remainingCostUsd } from "./chain-run.ts";
import type { Step } from "./route.ts";

/** How a member's run ended. */
export type MemberResult<T> = (
  | { readonly response: AgentResponse<T>; readonly error?: undefined }
  | { readonly error: AgentError; readonly response?: undefined }
) & {
  /** Its last attempt, whose `attempt-end` is still to be emitted: the chain may have more to say about it. */
  readonly attempt: Attempt | undefined;
};

export function memberRequest<T>(
  chain: ChainRun<T>,
  { candidate, model, delegated }: Step,
  isFallbackReady: () => Promise<boolean>,
): RequestWithContext<T> {
  const { run, context, handoff } = chain;
  const handoffText = renderHandoff(handoff);
  const memberContext: RunContext = extended(context, {
    handoffText,
    isFallbackReady,
    account: candidate.account ?? context.account,
    isModelForeign: delegated?.isModelForeign,
    fallbackModels: delegated && context.fallbackModels,
  });
  return extended(run.request, {
    prompt: taskOf(run.request, context) + handoffText,
    model,
    credentials: candidate.credentials ?? run.request.credentials,
    maxCostUsd: remainingCostUsd(chain),
    // The signal carries the run's one deadline, so the member starts no clock of its own.
    signal: run.signal,
    timeoutMs: undefined,
    [CONTEXT]: memberContext,
  });
}

/** Runs a member to its end, passing its events on. `onOutput` is called when a model first produces something. */
export async function runMember<T>(
  chain: ChainRun<T>,
  step: Step,
  request: RequestWithContext<T>,
  onOutput?: () => void,
): Promise<MemberResult<T>> {
  const { run, shownParts } = chain;
  const startedAt = Date.now();
  let hasStarted = false;
  let held: Attempt | undefined;
  let notify = onOutput;
  let openPartId: string | undefined;

  /** Nearly every event only adds to the part before it, and needs no bookkeeping. */
  function emit(event: AgentEvent): void {
    const partId = event.type === "text-delta" || event.type === "reasoning-delta" ? event.partId : undefined;
    if (partId !== undefined && partId === openPartId) run.emit(event);
    else track(event);
    openPartId = partId;
  }

  function track(event: AgentEvent): void {
    if (event.type === "attempt-end") {
      held = event.attempt;
      return;
    }
    // Only a warning can follow a member's last attempt; anything else shows that the held one was not the last.
    if (held && event.type !== "warning") {
      run.emit({ type: "attempt-end", attempt: held });
      held = undefined;
    }
    if (event.type === "attempt-start") begin();
    // A runtime written without `defineRuntime` may announce no attempt.
    else if (step.isLeaf && !hasStarted) announce();
    if (event.type === "text-discard") for (const partId of event.partIds) shownParts.delete(partId);
    if (event.type === "text-delta" || event.type === "reasoning-delta") shownParts.add(event.partId);
    if (notify && (event.type === "tool-call" || "text" in event)) {
      notify();
      notify = undefined;
    }
    run.emit(event);
  }

  function begin(): void {
    if (shownParts.size > 0) run.emit({ type: "text-discard", partIds: [...shownParts] });
    shownParts.clear();
    if (!hasStarted && step.substitution) run.warn(step.substitution);
    hasStarted = true;
  }

  function announce(): void {
    const { runtime, provider, model, account } = step.target;
    emit(compact({ type: "attempt-start", runtime, provider, model, account }));
  }

  function lastAttempt(response: AgentResponse<T> | undefined, error?: AgentError): Attempt | undefined {
    if (held || !step.isLeaf) return held;
    if (!hasStarted) announce();
    const attempt = attemptOn(step.target, error ? "failed" : "succeeded", error, startedAt);
    return response ? compact({ ...attempt, usage: response.usage, costUsd: response.costUsd }) : attempt;
  }

  try {
    const { signal, abort, drained } = run;
    const response = await runWithin(step.candidate.runtime, request, { signal, abort, drained, emit });
    return { response, attempt: lastAttempt(response) };
  } catch (thrown) {
    const error = toAgentError(thrown, step.target.runtime);
    return { error, attempt: lastAttempt(undefined, error) };
  }
}
