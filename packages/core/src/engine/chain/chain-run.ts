import { AgentError, attemptErrorData } from "../../contract/agent-error.ts";
import { compact, extended } from "../../contract/json.ts";
import type { Attempt } from "../../contract/response.ts";
import type { Target } from "../../contract/runtime.ts";
import type { StateStore } from "../../contract/state-store.ts";
import { HandoffRecord } from "../handoff/handoff-record.ts";
import { HealthBook } from "../health/health-book.ts";
import { DEFAULT_COOLDOWN_MS } from "../health/health-record.ts";
import { asksToWrite, hasTools, unfitError } from "../leaf/target.ts";
import type { RunContext } from "../run/run-context.ts";
import type { ActiveRun } from "../run/start-run.ts";
import type { ChainContext, ChainDefinition } from "./definition.ts";

/** One call of one chain. All per-call state lives here, so concurrent calls share nothing but the store. */
export interface ChainRun<T> {
  readonly definition: ChainDefinition;
  readonly run: ActiveRun<T>;
  /** The enclosing chains' settings, with this one's laid over them. */
  readonly context: RunContext;
  readonly hookContext: ChainContext;
  readonly health: HealthBook;
  readonly handoff: HandoffRecord;
  /** The parts that readers are showing, to withdraw when another attempt starts. */
  readonly shownParts: Set<string>;
}

export function openChainRun<T>(definition: ChainDefinition, ownStore: StateStore, run: ActiveRun<T>): ChainRun<T> {
  const outer = run.context;
  const { progress } = outer;
  const store = definition.store ?? outer.store;
  const healthStore = store ?? outer.healthStore ?? ownStore;
  const cooldownMs = definition.cooldownMs ?? outer.cooldownMs;
  const prices = definition.prices ? { ...outer.prices, ...definition.prices } : outer.prices;
  progress.handoff ??= new HandoffRecord();
  return {
    definition,
    run,
    context: extended(outer, {
      store,
      healthStore,
      cooldownMs,
      prices,
      stopsAfterSideEffects: outer.stopsAfterSideEffects || definition.afterSideEffects === "stop",
      allowTextOnly: definition.allowTextOnly ?? outer.allowTextOnly,
      excludes: withHook(outer.excludes, definition.exclude),
      admits: withHook(outer.admits, definition.admit),
      fallbackModels: definition.fallbackModels
        ? [...definition.fallbackModels, ...(outer.fallbackModels ?? [])]
        : outer.fallbackModels,
    }),
    hookContext: { store, prices, sessionId: progress.sessionId, signal: run.signal, warn: run.warn },
    health: new HealthBook(healthStore, progress, cooldownMs ?? DEFAULT_COOLDOWN_MS, run.warn),
    handoff: progress.handoff,
    shownParts: new Set(),
  };
}

function withHook<Hook>(hooks: readonly Hook[] | undefined, hook: Hook | undefined): readonly Hook[] | undefined {
  return hook === undefined || hooks?.includes(hook) ? hooks : [...(hooks ?? []), hook];
}

/** Why the target must not get this request, whatever its health. */
export function refusalOf(
  { run: { request }, context, handoff }: ChainRun<unknown>,
  target: Target,
): AgentError | undefined {
  const { runtime } = target;
  const excluded = context.excludes?.map((exclude) => exclude(target)).find(Boolean);
  if (excluded) return new AgentError({ kind: "unsupported", message: excluded, runtime });
  const isTextOnly = target.supports.files === false && !hasTools(request) && !context.allowTextOnly;
  if (isTextOnly && (asksToWrite(request) || handoff.hasSideEffects)) {
    const message = `${runtime} has no file tools, and this task changes files. Give it tools, or set allowTextOnly.`;
    return new AgentError({ kind: "unsupported", message, runtime });
  }
  return unfitError(target, request);
}

/** The record of an attempt that left none of its own. */
export function attemptOn(
  target: Target,
  outcome: Attempt["outcome"],
  error?: AgentError,
  startedAt: number = Date.now(),
): Attempt {
  const { runtime, provider, model, account } = target;
  return compact({
    ...{ runtime, provider, model, account, outcome, error: error && attemptErrorData(error) },
    ...{ usage: error?.usage ?? {}, costUsd: error?.costUsd, startedAt, durationMs: Date.now() - startedAt },
  });
}

export function skip({ run }: ChainRun<unknown>, target: Target, reason: AgentError): Attempt {
  const attempt = attemptOn(target, "skipped", reason);
  run.emit({ type: "attempt-skip", attempt });
  return attempt;
}

/** What is left of the request's cost cap. */
export function remainingCostUsd({ run }: ChainRun<unknown>): number | undefined {
  const { maxCostUsd } = run.request;
  return maxCostUsd === undefined ? undefined : maxCostUsd - (run.tally.knownCostUsd ?? 0);
}
