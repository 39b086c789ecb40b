import type { AgentRequest } from "../../contract/request.ts";
import type { AgentRuntime } from "../../contract/runtime.ts";
import type { Controls } from "../controls.ts";
import type { Journal } from "../journal/journal.ts";
import type { Policy } from "../policy.ts";

/** All that a chain hands down to a member beside the request. */
export interface RunState {
  readonly policy: Policy;
  readonly journal: Journal;
  readonly controls: Controls;
}

// Registered symbols survive a wrapper's `{ ...request }` and a second copy of this package, and not JSON.
const STATE = Symbol.for("understudy.runState");
const ENGINE = Symbol.for("understudy.engine");

type Carrier = { [STATE]?: RunState | undefined };

/**
 * The request with the state on it and on `signal`, which must be this request's alone. So the state also gets past a
 * wrapper that passes on only some of the fields.
 */
export function withState<T>(request: AgentRequest<T>, signal: AbortSignal, state: RunState): AgentRequest<T> {
  (signal as Carrier)[STATE] = state;
  return { ...request, signal, [STATE]: state } as AgentRequest<T>;
}

export function takeState<T>(given: AgentRequest<T>): { request: AgentRequest<T>; state: RunState | undefined } {
  const { [STATE]: state, ...request } = (given ?? {}) as AgentRequest<T> & Carrier;
  return { request, state: state ?? (request.signal as Carrier | undefined)?.[STATE] };
}

/** What only a runtime that is ours from end to end can do. Its leaves render the journal themselves. */
export interface Engine {
  standBy(request: AgentRequest<unknown>): Promise<void>;
}

type Stream = AgentRuntime["stream"];

/** It is kept on `stream`, so a wrapper that replaces that method counts as written by hand. */
export function withEngine(stream: Stream, engine: Engine | undefined): Stream {
  return Object.assign(stream, { [ENGINE]: engine });
}

export function engineOf({ stream }: AgentRuntime): Engine | undefined {
  return (stream as { [ENGINE]?: Engine })[ENGINE];
}
