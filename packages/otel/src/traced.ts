import { context, type Tracer, trace } from "@opentelemetry/api";
import type { AgentEvent, AgentRuntime } from "@understudy/core";
import { forwardEvents, wrapRuntime } from "@understudy/core/internal";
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

  return wrapRuntime(runtime, () => {
    // A run starts when it is first read, which may be in another context.
    const parent = context.active();
    return async (request, scope) => {
      const spans = new RunSpans(tracer, parent, runtime.id, request, captureContent);
      const emit = (event: AgentEvent): void => {
        spans.record(event);
        scope.emit(event);
      };
      try {
        const response = await context.with(spans.context, () =>
          forwardEvents(runtime.stream(request), { ...scope, emit }),
        );
        spans.succeed(response);
        return response;
      } catch (error) {
        spans.fail(error);
        throw error;
      }
    };
  });
}
