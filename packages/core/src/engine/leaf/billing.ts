import { AgentError, amendError, attemptErrorData } from "../../contract/agent-error.ts";
import type { Attempt, AttemptLabel } from "../../contract/attempt.ts";
import { compact } from "../../contract/json.ts";
import type { Credentials } from "../../contract/request.ts";
import type { Target } from "../../contract/runtime.ts";
import { attemptsOf, isChange } from "../journal/attempts.ts";
import type { ActiveRun } from "../run/active-run.ts";
import { secretsOf } from "../secrets/credentials.ts";
import type { SpendMeter } from "./spend-meter.ts";
import type { TurnBilling } from "./turn-billing.ts";

interface Supervised {
  readonly run: ActiveRun<unknown>;
  readonly target: Target;
  readonly meter: SpendMeter;
  readonly signal: AbortSignal;
  stop(error: AgentError): void;
  /** The account is about to change. */
  onChange(): void;
}

/** Who pays for a leaf's attempt, and up to how much. When the account changes, one attempt ends and the next begins. */
export class Billing implements TurnBilling {
  credentials: Credentials | undefined;
  maxCostUsd: number | undefined;
  account: string | undefined;
  /** Set once the account has changed. */
  nextTarget: Target | undefined;
  /** The runtime asks before each of its requests. */
  isTaken = false;
  /** Resolves when all that was reported has been counted. Never rejects. */
  settled: Promise<unknown> = Promise.resolve();
  readonly #supervised: Supervised;
  #startedAt = Date.now();

  constructor(supervised: Supervised) {
    const { request, policy } = supervised.run;
    this.#supervised = supervised;
    this.credentials = request.credentials;
    this.maxCostUsd = request.maxCostUsd;
    this.account = policy.account;
  }

  get label(): AttemptLabel {
    const { target, meter } = this.#supervised;
    return compact({ runtime: target.runtime, provider: target.provider, account: this.account, model: meter.model });
  }

  /** Set once the cap is spent. */
  get capError(): AgentError | undefined {
    const { maxCostUsd } = this;
    const { meter, target } = this.#supervised;
    const spent = maxCostUsd === undefined ? undefined : meter.countedUsd;
    if (maxCostUsd === undefined || spent === undefined || spent < maxCostUsd) return undefined;
    const message = `${target.runtime} was stopped after $${spent.toFixed(4)}, with $${maxCostUsd.toFixed(4)} allowed. Raise maxCostUsd or the budget.`;
    return new AgentError({ kind: "budget_exceeded", message });
  }

  readonly take = (): TurnBilling => {
    this.isTaken = true;
    return this;
  };

  /** The record of the current attempt, were it to end now. */
  attempt(error?: AgentError): Attempt {
    const outcome = error ? "failed" : "succeeded";
    const timing = { startedAt: this.#startedAt, durationMs: Date.now() - this.#startedAt };
    return compact({
      ...this.label,
      outcome,
      error: error && attemptErrorData(error),
      ...this.#supervised.meter.total,
      assumedCostUsd: this.#supervised.meter.assumedCostUsd,
      ...timing,
    });
  }

  add(reply: Parameters<TurnBilling["add"]>[0]): void {
    const { meter, run } = this.#supervised;
    void this.#inTurn(async () => {
      await meter.addReply(reply);
      run.emit({ type: "usage", ...meter.total });
    });
  }

  admit(): Promise<boolean> {
    const { stop, signal } = this.#supervised;
    return this.#inTurn(async () => {
      const error = this.capError;
      if (error && !(await this.#change(error))) stop(error);
      return !signal.aborted;
    });
  }

  changeAccount(error: AgentError, credentials: Credentials | undefined): Promise<boolean> {
    // Several requests may be turned down at once.
    return this.#inTurn(async () => credentials !== this.credentials || this.#change(error));
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.settled.then(step);
    this.settled = result.catch(() => {});
    return result;
  }

  async #change(cause: AgentError): Promise<boolean> {
    const { run, target, meter, signal, stop, onChange } = this.#supervised;
    if (signal.aborted) return false;
    const sideEffects = attemptsOf(run.journal.own).at(-1)?.toolCalls.some(isChange);
    const failure = amendError(cause, { runtime: target.runtime, sideEffects });
    const { error, next } = (await run.controls.changeAccount?.(this.attempt(failure), failure)) ?? {};
    if (!next) {
      if (error) stop(error);
      return false;
    }
    onChange();
    run.emit({ type: "attempt-end", attempt: this.attempt(error) });
    for (const attempt of next.skipped) run.emit({ type: "attempt-skip", attempt });
    for (const secret of secretsOf({ ...run.request, credentials: next.credentials }, []))
      run.controls.secrets.add(secret);
    meter.reset();
    this.credentials = next.credentials;
    this.maxCostUsd = next.maxCostUsd;
    this.account = next.target.account;
    this.nextTarget = next.target;
    this.#startedAt = Date.now();
    run.emit({ type: "attempt-start", ...this.label });
    return true;
  }
}
