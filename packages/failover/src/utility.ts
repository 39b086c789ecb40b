import type { AgentRuntime } from "@understudy/core";
import { mapRequests } from "@understudy/core/internal";

export interface UtilityOptions {
  /** A cheaper model, used when the request names none. */
  readonly model?: string | undefined;
}

/**
 * `runtime` for mechanical calls such as extraction or summaries: always at medium effort, so that they do not get
 * dearer when the agent is turned up. Failover works as usual.
 */
export function utility(runtime: AgentRuntime, { model }: UtilityOptions = {}): AgentRuntime {
  return mapRequests(runtime, (request) => ({ ...request, model: request.model ?? model, effort: "medium" }));
}
