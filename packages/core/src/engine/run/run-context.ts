import type { AgentErrorData } from "../../contract/agent-error.ts";
import type { AgentRequest } from "../../contract/request.ts";
import type { StateStore } from "../../contract/state-store.ts";
import type { Prices } from "../../contract/usage.ts";
import type { ChainDefinition } from "../chain/definition.ts";
import type { HandoffRecord } from "../handoff/handoff-record.ts";

/** A registered symbol: it survives a wrapper's `{ ...request }` and a second copy of this package, and not JSON. */
export const CONTEXT: unique symbol = Symbol.for("understudy.context");

/** What every layer of one run shares and changes. */
export interface Progress {
  readonly sessionId: string;
  /** Whether the credentials are the caller's own, as opposed to a pool's. */
  readonly hasOwnCredentials: boolean;
  startedAttempts: number;
  handoff?: HandoffRecord;
  /** This run's failures by health key, so that it never depends on the store to avoid repeating one. */
  failures?: Map<string, AgentErrorData>;
  /** Stores that failed, which this run does not wait for again. */
  brokenStores?: Set<StateStore>;
  /** A chain ended the run for good, so no enclosing one may carry on. */
  isHalted?: boolean;
  /** `deferred`: a target was left to another call's probe. `joining`: nobody else answered, so it is tried after all. */
  probes?: "deferred" | "joining";
}

/** What travels down from a chain to its members. */
export interface RunContext {
  readonly progress: Progress;
  readonly deadline?: number | undefined;
  /** A store that the user gave. */
  readonly store?: StateStore | undefined;
  /** That store, else the outermost chain's own. Set whenever there is an enclosing chain. */
  readonly healthStore?: StateStore | undefined;
  readonly stopsAfterSideEffects?: boolean | undefined;
  readonly allowTextOnly?: boolean | undefined;
  readonly cooldownMs?: number | undefined;
  readonly prices?: Prices | undefined;
  readonly excludes?: readonly NonNullable<ChainDefinition["exclude"]>[] | undefined;
  readonly admits?: readonly NonNullable<ChainDefinition["admit"]>[] | undefined;
  readonly account?: string | undefined;
  /** The handoff that the prompt already carries, so that an inner chain replaces it. */
  readonly handoffText?: string | undefined;
  /** The request's model was meant for another member. */
  readonly isModelForeign?: boolean | undefined;
  readonly fallbackModels?: readonly string[] | undefined;
  readonly isFallbackReady?: (() => Promise<boolean>) | undefined;
}

export type RequestWithContext<T> = AgentRequest<T> & { readonly [CONTEXT]?: RunContext };

/** The prompt as the caller wrote it. */
export function taskOf(request: AgentRequest<unknown>, { handoffText }: RunContext): string {
  return handoffText ? request.prompt.replace(handoffText, "") : request.prompt;
}
