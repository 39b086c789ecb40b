import { AgentError, type AgentErrorData, messageOf } from "../../contract/agent-error.ts";
import type { Warning } from "../../contract/response.ts";
import type { Target } from "../../contract/runtime.ts";
import type { StateStore } from "../../contract/state-store.ts";
import { startSilenceTimer } from "../run/timers.ts";
import { updateRecord } from "../state/update-record.ts";
import {
  afterFailure,
  endOf,
  type HealthRecord,
  type HealthScope,
  healthKeys,
  isInForce,
  lifetimeOf,
  readHealthRecord,
  recovered,
} from "./health-record.ts";
import { type KeyedRecord, longestInForce, recordsOf } from "./health-snapshot.ts";
import type { RunHealth } from "./run-health.ts";

const STORE_TIMEOUT_MS = 2000;
/** Long enough for a CLI to start and reach its model; a crashed prober delays recovery by no more. */
const PROBE_LEASE_MS = 60_000;

/** What the store knows of a target before an attempt. */
export interface Standing {
  /** Why to stay away from it. */
  readonly obstacle?: AgentError;
  /** Records of earlier trouble that is over, which this attempt's outcome will settle. */
  readonly lapsed: readonly KeyedRecord[];
}

interface HealthSettings {
  readonly cooldownMs: number;
  readonly hasOwnCredentials: boolean;
}

/** One run's use of the health store. A store that fails or hangs costs a warning, never the run. */
export class HealthBook {
  readonly #store: StateStore;
  readonly #run: RunHealth;
  readonly #settings: HealthSettings;
  readonly #warn: (warning: Warning) => void;

  constructor(store: StateStore, run: RunHealth, settings: HealthSettings, warn: (warning: Warning) => void) {
    this.#store = store;
    this.#run = run;
    this.#settings = settings;
    this.#warn = warn;
  }

  async standingOf(target: Target, store: StateStore = this.#store): Promise<Standing> {
    const { failures } = this.#run;
    const earlier =
      failures.size > 0 &&
      [...Object.values(healthKeys(target)), requestKey(target)].map((key) => failures.get(key)).find(Boolean);
    if (earlier) return { obstacle: obstacle(target, "would fail as before", earlier), lapsed: [] };

    const records = (await this.#guarded(store, () => recordsOf(store, target))) ?? [];
    const record = longestInForce(records, target);
    if (!record) return { lapsed: records.filter((one) => one.record.failures > 0) };
    const status = record.retryAt
      ? `is cooling down until ${new Date(record.retryAt).toISOString()}`
      : "is blocked until its credential changes or its health is reset";
    return { obstacle: obstacle(target, status, record), lapsed: [] };
  }

  /** Takes the probe lease on each lapsed cooldown. False when another call holds one. */
  async claimProbe({ lapsed }: Standing): Promise<boolean> {
    const claimed: KeyedRecord[] = [];
    for (const one of lapsed.filter(({ record }) => record.state !== "healthy")) {
      let isHeld = false;
      await this.#update(one.key, (current, now) => {
        if (!current || current.state === "healthy") return undefined;
        isHeld = (current.probeUntil ?? 0) > now;
        return isHeld ? undefined : { ...current, probeUntil: now + PROBE_LEASE_MS };
      });
      if (isHeld) return this.releaseProbe({ lapsed: claimed }).then(() => false);
      claimed.push(one);
    }
    return true;
  }

  async releaseProbe({ lapsed }: Standing): Promise<void> {
    for (const { key } of lapsed) {
      await this.#update(key, (current) => (current?.probeUntil ? { ...current, probeUntil: undefined } : undefined));
    }
  }

  /** Lets other calls back in: at the first output, since an agent's turn can take minutes, and again at the end. */
  async recordRecovery(target: Target, { lapsed }: Standing, isFinished: boolean): Promise<void> {
    for (const { key } of lapsed) {
      await this.#update(key, (current, now) => {
        // A cooldown that another call has started since is newer knowledge.
        if (!current || isInForce(current, target.loginStamp, now)) return undefined;
        return recovered(current, isFinished ? 0 : current.failures);
      });
    }
  }

  /** Cools what the error's scope names, and returns when that ends. */
  async recordFailure(target: Target, error: AgentErrorData): Promise<number | undefined> {
    const { failures } = this.#run;
    const scope = this.#scopeOf(error);
    if (!scope) {
      // Another account would get the same answer to the same request, unless it was this one's budget that ran out.
      if (target.account && error.scope === "request" && error.kind !== "budget_exceeded")
        failures.set(requestKey(target), error);
      return error.retryAt;
    }
    const key = healthKeys(target)[scope];
    const failure = { target, error, scope, cooldownMs: this.#settings.cooldownMs };
    let latest = afterFailure(undefined, failure, Date.now());
    await this.#update(key, (current, now) => {
      const next = afterFailure(current, failure, now);
      latest = next ?? current;
      return next;
    });
    const retryAt = latest && Number.isFinite(endOf(latest)) ? endOf(latest) : undefined;
    failures.set(key, { ...error, retryAt });
    return retryAt;
  }

  #scopeOf({ kind, scope }: AgentErrorData): HealthScope | undefined {
    // What is missing or not allowed is checked afresh on every call, so there is nothing to remember.
    if (scope === "request" || ["unavailable", "unsupported", "budget_exceeded", "aborted"].includes(kind))
      return undefined;
    // Whatever a tenant's request does to a runtime, it must not keep other tenants away from it.
    return scope === "runtime" && this.#settings.hasOwnCredentials ? "account" : scope;
  }

  #update(
    key: string,
    change: (current: HealthRecord | undefined, now: number) => HealthRecord | undefined,
  ): Promise<unknown> {
    const ttlMs = (record: HealthRecord): number => lifetimeOf(record, Date.now());
    return this.#guarded(this.#store, () =>
      updateRecord(this.#store, key, (value) => change(readHealthRecord(key, value), Date.now()), { ttlMs }),
    );
  }

  async #guarded<T>(store: StateStore, use: () => Promise<T>): Promise<T | undefined> {
    if (this.#run.brokenStores.has(store)) return undefined;
    let cancelTimer = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        cancelTimer = startSilenceTimer(STORE_TIMEOUT_MS, () =>
          reject(new Error(`No reply in ${STORE_TIMEOUT_MS} ms.`)),
        );
        use().then(resolve, reject);
      });
    } catch (error) {
      this.#run.brokenStores.add(store);
      this.#warn({ code: "store_unavailable", message: `This run goes on without shared health. ${messageOf(error)}` });
      return undefined;
    } finally {
      cancelTimer();
    }
  }
}

function requestKey({ runtime, endpoint, model }: Target): string {
  return JSON.stringify([runtime, endpoint, model]);
}

function obstacle({ runtime }: Target, status: string, cause: Partial<AgentErrorData>): AgentError {
  const { kind = "unavailable", scope, retryAt } = cause;
  return new AgentError({ kind, scope, retryAt, runtime, message: `${runtime} ${status}: ${cause.message}` });
}
