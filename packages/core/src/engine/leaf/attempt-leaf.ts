import { type AgentError, attemptErrorData } from "../../contract/agent-error.ts";
import { compact, extended } from "../../contract/json.ts";
import type { ActiveRun, Answer } from "../run/start-run.ts";
import { untilAborted } from "../run/timers.ts";
import { secretsOf } from "../secrets/credentials.ts";
import { answer, type LeafAttempt } from "./answer.ts";
import type { RuntimeDefinition } from "./definition.ts";
import { describeLeaf, unfitError } from "./target.ts";
import { TurnSupervisor } from "./turn-supervisor.ts";

/** A leaf's whole run: one attempt, between its `attempt-start` and its `attempt-end`. */
export async function attemptLeaf<T>(definition: RuntimeDefinition, run: ActiveRun<T>): Promise<Answer<T>> {
  const { request, context, signal } = run;
  const startedAt = Date.now();
  const leaf = await untilAborted(describeLeaf(definition, { credentials: request.credentials, signal }), signal);
  const secrets = secretsOf(request, leaf.secrets);
  const supervisor = new TurnSupervisor(definition, run, leaf.target, secrets);
  const { meter, relay } = supervisor;
  const label = { runtime: definition.id, provider: leaf.target.provider, account: context.account };
  const warn = (code: string, message: string): void => relay.relay({ type: "warning", code, message });
  const attempt: LeafAttempt<T> = { definition, run, leaf, secrets, supervisor, warn };

  function end(error?: AgentError): void {
    const outcome = error ? ("failed" as const) : ("succeeded" as const);
    const timing = { startedAt, durationMs: Date.now() - startedAt };
    const ending = { model: meter.model, outcome, error: error && attemptErrorData(error), ...meter.total, ...timing };
    run.emit({ type: "attempt-end", attempt: compact(extended(label, ending)) });
  }

  try {
    run.emit(compact({ type: "attempt-start", ...label, model: meter.model }));
    const unfit = unfitError(leaf.target, request);
    if (unfit) throw unfit;
    const result = await answer(attempt);
    warnAboutCostCap(attempt);
    end();
    return result;
  } catch (thrown) {
    const error = await supervisor.fail(thrown);
    end(error);
    throw error;
  } finally {
    supervisor.close();
  }
}

function warnAboutCostCap<T>({ definition: { id }, run, leaf, supervisor, warn }: LeafAttempt<T>): void {
  const { maxCostUsd } = run.request;
  const { costUsd } = supervisor.meter.total;
  if (maxCostUsd === undefined) return;
  if (costUsd === undefined) {
    warn("cost_cap_unenforced", `The cost on ${id} is unknown, so no cap applied. Give its model's rates in prices.`);
  } else if (costUsd > maxCostUsd) {
    warn("cost_cap_exceeded", `${id} finished at $${costUsd.toFixed(4)}, with $${maxCostUsd.toFixed(4)} allowed.`);
  } else if (leaf.target.supports.costCap === false) {
    warn("cost_cap_unenforced", `${id} reports its spend only at the end, so the cap applies between attempts.`);
  }
}
