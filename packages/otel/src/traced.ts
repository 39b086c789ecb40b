import { context, type Tracer, trace } from "@opentelemetry/api";
import type { AgentEvent, AgentRequest, AgentRun, AgentRuntime, ProbeOptions } from "@understudy/core";
import { createRun, forwardEvents, withExecute } from "@understudy/core/internal";
import { RunSpans } from "./run-spans.ts";

export interface TraceOptions {
  /** Default: the global provider's `@understudy/otel` tracer. */
  readonly tracer?: Tracer | undefined;
  /**
   * Records prompts, answers, tool arguments and results, and the text of errors and warnings, which may quote them.
   * Default false.
   */
  readonly captureContent?: boolean | undefined;
}

/**
 * `runtime` with a span for each run, attempt and tool call, under the span that is active when the run is asked for.
 * It can wrap a chain, whose other methods it keeps, or be a member of one.
 */
export function traced<Runtime extends AgentRuntime>(runtime: Runtime, options: TraceOptions = {}): Runtime {
  const { tracer = trace.getTracer("@understudy/otel"), captureContent = false } = options;

  function stream<T>(request: AgentRequest<T>): AgentRun<T> {
    // A run starts when it is first read, which may be in another context.
    const parent = context.active();
    return createRun(runtime.id, request?.signal, async (scope) => {
      // Spread, because a chain's own context travels on the request.
      const inner = { ...request, signal: scope.signal };
      const spans = new RunSpans(tracer, parent, runtime.id, inner, captureContent);
      const emit = (event: AgentEvent): void => {
        spans.record(event);
        scope.emit(event);
      };
      try {
        const response = await context.with(spans.context, () =>
          forwardEvents(runtime.stream(inner), { emit, drained: scope.drained }),
        );
        spans.succeed(response);
        return response;
      } catch (error) {
        spans.fail(error);
        throw error;
      }
    });
  }

  return withExecute({
    ...runtime,
    id: runtime.id,
    stream,
    describe: (probe?: ProbeOptions) => runtime.describe(probe),
    healthCheck: (probe?: ProbeOptions) => runtime.healthCheck(probe),
    listModels: (probe?: ProbeOptions) => runtime.listModels(probe),
  });
}
