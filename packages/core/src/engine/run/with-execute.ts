import type { AgentRequest } from "../../contract/request.ts";
import type { AgentResponse } from "../../contract/response.ts";
import type { AgentRun, AgentRuntime } from "../../contract/runtime.ts";
import { createRun } from "./create-run.ts";
import { forwardEvents } from "./forward-events.ts";

/** Completes a runtime with the `execute` that folds its `stream`. */
export function withExecute<Runtime extends Omit<AgentRuntime, "execute">>(runtime: Runtime): Runtime & AgentRuntime {
  return {
    ...runtime,
    execute: async <T>(request: AgentRequest<T>): Promise<AgentResponse<T>> => runtime.stream(request).response,
  };
}

/** `runtime`, with `change` applied to each request. Spread the request in `change`: it carries a chain's context. */
export function mapRequests(
  runtime: AgentRuntime,
  change: <T>(request: AgentRequest<T>) => AgentRequest<T>,
): AgentRuntime {
  return withExecute({
    id: runtime.id,
    stream: <T>(request: AgentRequest<T>): AgentRun<T> =>
      createRun(runtime.id, request?.signal, (scope) =>
        forwardEvents(runtime.stream({ ...change(request), signal: scope.signal }), scope),
      ),
    describe: (options) => runtime.describe(options),
    healthCheck: (options) => runtime.healthCheck(options),
    listModels: (options) => runtime.listModels(options),
  });
}
