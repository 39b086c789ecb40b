import { AgentError, amendError, toAgentError } from "../../contract/agent-error.ts";
import { compact, extended } from "../../contract/json.ts";
import type { AgentRequest } from "../../contract/request.ts";
import type { AgentResponse, Warning } from "../../contract/response.ts";
import type { AgentRun, AgentRuntime } from "../../contract/runtime.ts";
import { checkRequest } from "./check-request.ts";
import { createRun, type RunScope } from "./create-run.ts";
import { forwardEvents } from "./forward-events.ts";
import { CONTEXT, type RequestWithContext, type RunContext } from "./run-context.ts";
import { RunTally } from "./run-tally.ts";
import { startTimer } from "./timers.ts";

/** One layer of a run in progress: a leaf or a chain. */
export interface ActiveRun<T> extends RunScope {
  /** Checked, and without the context. */
  readonly request: AgentRequest<T>;
  readonly context: RunContext;
  readonly tally: RunTally;
  warn(warning: Warning): void;
}

export type Answer<T> = Pick<
  AgentResponse<T>,
  "text" | "output" | "runtime" | "model" | "account" | "effort" | "session"
>;

type Work = <T>(run: ActiveRun<T>) => Promise<Answer<T>>;

/** By `stream` function, so that a wrapper which replaces that is never bypassed. */
const layers = new WeakMap<AgentRuntime["stream"], { readonly id: string; readonly work: Work }>();

/** The `stream` method of a leaf or a chain. */
export function streamOf(id: string, work: Work): AgentRuntime["stream"] {
  const stream = <T>(request: AgentRequest<T>): AgentRun<T> =>
    createRun(id, request?.signal, (scope) => runLayer(id, request, scope, work));
  layers.set(stream, { id, work });
  return stream;
}

/** Runs a chain's member. One of ours shares the chain's signal and reader, which spares it a run's life of its own. */
export function runWithin<T>(
  runtime: AgentRuntime,
  request: RequestWithContext<T>,
  scope: RunScope,
): Promise<AgentResponse<T>> {
  const layer = layers.get(runtime.stream);
  return layer ? runLayer(layer.id, request, scope, layer.work) : forwardEvents(runtime.stream(request), scope);
}

/** What leaves and chains have in common: a checked request, one deadline, and totals on the response or the error. */
async function runLayer<T>(
  runtime: string,
  given: RequestWithContext<T>,
  scope: RunScope,
  work: Work,
): Promise<AgentResponse<T>> {
  const startedAt = Date.now();
  const { [CONTEXT]: inherited, ...unchecked } = given ?? {};
  const request = checkRequest(unchecked, runtime);
  const context = contextFor(request, inherited, startedAt);
  const { timeoutMs } = request;
  const cancelTimer = timeoutMs && startTimer(timeoutMs, () => scope.abort(timeoutError(runtime, timeoutMs)));
  const tally = new RunTally();
  const run: ActiveRun<T> = {
    request,
    context,
    tally,
    ...scope,
    emit(event) {
      tally.add(event);
      scope.emit(event);
    },
    warn: (warning) => run.emit({ type: "warning", ...warning }),
  };
  try {
    return respond(await work(run), tally, startedAt);
  } catch (thrown) {
    const error = toAgentError(thrown, runtime);
    throw amendError(error, {
      runtime: error.runtime ?? runtime,
      sideEffects: error.sideEffects || tally.hasSideEffects,
      partialText: error.partialText ?? tally.attempts.findLast((one) => one.error?.partialText)?.error?.partialText,
      attempts: tally.attempts,
      costUsd: undefined,
      ...tally.spend,
    });
  } finally {
    if (cancelTimer) cancelTimer();
  }
}

function respond<T>(answer: Answer<T>, tally: RunTally, startedAt: number): AgentResponse<T> {
  const { text, output, runtime, model, account, effort, session } = answer;
  const { toolCalls, warnings, attempts } = tally;
  const durationMs = Date.now() - startedAt;
  return compact({
    text,
    output,
    runtime,
    model,
    account,
    effort,
    ...tally.spend,
    session,
    toolCalls,
    warnings,
    attempts,
    durationMs,
  });
}

function contextFor(request: AgentRequest<unknown>, inherited: RunContext | undefined, now: number): RunContext {
  const deadline = Math.min(inherited?.deadline ?? Infinity, now + (request.timeoutMs ?? Infinity));
  return extended(inherited ?? {}, {
    deadline: Number.isFinite(deadline) ? deadline : undefined,
    progress: inherited?.progress ?? {
      sessionId: request.session?.id ?? crypto.randomUUID(),
      hasOwnCredentials: request.credentials !== undefined,
      startedAttempts: 0,
    },
  });
}

function timeoutError(runtime: string, timeoutMs: number): AgentError {
  const message = `The run did not finish within its timeoutMs of ${timeoutMs}. Raise it, or ask for less at a time.`;
  return new AgentError({ kind: "timeout", scope: "request", message, runtime });
}
