import { AgentError, amendError, toAgentError } from "../contract/agent-error.ts";
import { compact, extended } from "../contract/json.ts";
import type { AgentRequest } from "../contract/request.ts";
import type { AgentResponse, Warning } from "../contract/response.ts";
import type { AgentRun } from "../contract/runtime.ts";
import { checkRequest } from "./check-request.ts";
import { createRun, type RunScope } from "./create-run.ts";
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

/** What leaves and chains have in common: a checked request, one deadline, and totals on the response or the error. */
export function startRun<T>(
  runtime: string,
  given: RequestWithContext<T>,
  work: (run: ActiveRun<T>) => Promise<Answer<T>>,
): AgentRun<T> {
  return createRun(runtime, given?.signal, async (scope) => {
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
  });
}

export function respond<T>(answer: Answer<T>, tally: RunTally, startedAt: number): AgentResponse<T> {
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
