import { AgentError, amendError, toAgentError } from "../../contract/agent-error.ts";
import type { Target } from "../../contract/runtime.ts";
import type { ActiveRun } from "../run/start-run.ts";
import { untilAborted } from "../run/timers.ts";
import { Cancellation, whenAborted } from "../run/when-aborted.ts";
import { redactError } from "../secrets/redact-error.ts";
import type { RuntimeDefinition, TurnEvent, TurnRequest, TurnResult } from "./definition.ts";
import { EventRelay } from "./event-relay.ts";
import { IdleTimer } from "./idle-timer.ts";
import { SpendMeter } from "./spend-meter.ts";
import { WatchedTools } from "./watched-tools.ts";

const DEFAULT_CLEANUP_TIMEOUT_MS = 2000;
const ATTEMPT_OVER = "The attempt has ended.";

/** Drives a runtime's generator for one attempt: relays its events, and stops it on abort, silence or the cost cap. */
export class TurnSupervisor {
  readonly relay: EventRelay;
  readonly meter: SpendMeter;
  readonly watched: WatchedTools;
  readonly #definition: RuntimeDefinition;
  readonly #run: ActiveRun<unknown>;
  readonly #target: Target;
  readonly #secrets: readonly string[];
  readonly #maxCostUsd: number | undefined;
  readonly #controller = new Cancellation();
  readonly #idleTimer: IdleTimer;
  readonly #stopFollowingRun: () => void;
  /** The runtime was stopped before it could say whether it had changed anything. */
  #mayHaveActedUnseen = false;
  /** The same as `signal.aborted`, which is too slow on Node 20 to ask at every event. */
  #isStopped = false;
  #isClosed = false;

  constructor(definition: RuntimeDefinition, run: ActiveRun<unknown>, target: Target, secrets: readonly string[]) {
    const { request, context } = run;
    this.#definition = definition;
    this.#run = run;
    this.#target = target;
    this.#secrets = secrets;
    this.#maxCostUsd = request.maxCostUsd;
    this.#idleTimer = new IdleTimer(request.idleTimeoutMs, () => this.#stop(this.#idleError()));
    this.watched = new WatchedTools(request.tools, this.#idleTimer, this.signal);
    this.meter = new SpendMeter(definition, context.prices, request.model ?? definition.model);
    const attemptNumber = ++context.progress.startedAttempts;
    this.relay = new EventRelay({
      runtime: definition.id,
      attemptNumber,
      secrets,
      tools: request.tools,
      emit: run.emit,
    });
    this.#stopFollowingRun = whenAborted(run.signal, () => this.#stop(run.signal.reason));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  async runTurn(request: TurnRequest): Promise<TurnResult> {
    this.checkCostCap();
    this.signal.throwIfAborted();
    const graceMs = this.#definition.cleanupTimeoutMs ?? DEFAULT_CLEANUP_TIMEOUT_MS;
    const wasActingUnseen = this.#mayHaveActedUnseen;
    this.#mayHaveActedUnseen ||= this.#target.supports.files === true && request.permission !== "read-only";
    const pumping = this.#pump(this.#definition.run(request), () => {
      this.#mayHaveActedUnseen = wasActingUnseen;
    });
    const result = await untilAborted(pumping, this.signal, graceMs);
    this.relay.flush();
    await this.#report(result);
    // An answer that comes back after a stop may be cut short.
    this.signal.throwIfAborted();
    return result;
  }

  /** Stops the attempt if the cap is spent. It is asked only when more work is coming, so a finished answer is kept. */
  checkCostCap(): void {
    const maxCostUsd = this.#maxCostUsd;
    const spent = maxCostUsd === undefined ? undefined : this.meter.total.costUsd;
    if (maxCostUsd === undefined || spent === undefined || spent < maxCostUsd) return;
    const message = `${this.#definition.id} was stopped after $${spent.toFixed(4)}, with $${maxCostUsd.toFixed(4)} allowed. Raise maxCostUsd or the budget.`;
    this.#stop(new AgentError({ kind: "budget_exceeded", message }));
  }

  /** Ends a failed attempt, and gives the error to report for it. */
  async fail(thrown: unknown): Promise<AgentError> {
    const own = toAgentError(thrown, this.#definition.id);
    const wasStopped = this.signal.aborted;
    const cause: AgentError = wasStopped ? this.signal.reason : own;
    this.#stop(own);
    this.#isClosed = true;
    this.relay.flush();
    for (const event of this.watched.unreported(this.#run.tally.toolCalls)) this.relay.relay(event);
    if (own !== this.#run.signal.reason) await this.#report({ usage: own.usage, costUsd: own.costUsd });
    const error = amendError(cause, {
      runtime: this.#definition.id,
      // Whatever a stopped runtime throws that is not an AgentError is only its way of stopping.
      sideEffects:
        this.#run.tally.hasSideEffects ||
        (wasStopped && !AgentError.is(thrown) ? this.#target.supports.files === true : own.sideEffects) ||
        this.#mayHaveActedUnseen,
      partialText: own.partialText ?? this.relay.partialText,
    });
    return redactError(error, this.#secrets);
  }

  close(): void {
    this.#isClosed = true;
    this.#idleTimer.stop();
    this.#stopFollowingRun();
    if (this.watched.tools) this.#stop(ATTEMPT_OVER);
  }

  #stop(reason: unknown): void {
    this.#isStopped = true;
    this.#controller.abort(reason);
  }

  async #pump(turn: ReturnType<RuntimeDefinition["run"]>, onAccountedFor: () => void): Promise<TurnResult> {
    try {
      while (true) {
        let step: Awaited<ReturnType<typeof turn.next>>;
        try {
          step = await turn.next();
        } catch (error) {
          onAccountedFor();
          throw error;
        }
        if (step.done) {
          onAccountedFor();
          return step.value;
        }
        this.#idleTimer.touch();
        for (const event of isBatch(step.value) ? step.value : [step.value]) {
          if (this.#isClosed) break;
          if (event.type === "usage") {
            await this.#report(event);
            continue;
          }
          if (event.type !== "warning") this.checkCostCap();
          this.relay.relay(event);
        }
        // Only the run's own abort can come during this wait, and that ends it.
        const readerBehind = this.#isStopped ? undefined : this.#run.drained();
        if (readerBehind) await this.#idleTimer.pausedFor(readerBehind);
        if (this.#isStopped) throw this.signal.reason;
      }
    } finally {
      await turn.return({ text: "" });
    }
  }

  async #report(report: Parameters<SpendMeter["update"]>[0]): Promise<void> {
    const [before, wasClosed] = [JSON.stringify(this.meter.total), this.#isClosed];
    await this.#idleTimer.pausedFor(this.meter.update(report));
    // The attempt was given up while its price was being looked up, and the next one may have begun.
    if (this.#isClosed !== wasClosed) return;
    if (JSON.stringify(this.meter.total) !== before) this.#run.emit({ type: "usage", ...this.meter.total });
  }

  #idleError(): AgentError {
    const message = `${this.#definition.id} was silent for ${this.#run.request.idleTimeoutMs} ms. Raise idleTimeoutMs if its steps are just slow.`;
    return new AgentError({ kind: "timeout", message });
  }
}

function isBatch(yielded: TurnEvent | readonly TurnEvent[]): yielded is readonly TurnEvent[] {
  return Array.isArray(yielded);
}
