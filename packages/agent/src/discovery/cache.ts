import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { hostname } from "node:os";
import type { JsonValue, StateStore, Target } from "@understudy/core";
import { isRecord } from "@understudy/core/internal";
import { invalid } from "../invalid.ts";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import type { Runtimes } from "../registry/runtimes.ts";

const DEFAULT_CACHE_MS = 600_000;
/** A probe that gave no answer may only have met a busy machine. */
const INCOMPLETE_CACHE_MS = 60_000;

export interface Discovery {
  readonly runtimes: Runtimes;
  readonly cache: DiscoveryCache;
}

export interface Finding<T> {
  readonly value: T;
  readonly isComplete: boolean;
}

/** Probe results in the store. A store that fails costs only the time to probe again. */
export class DiscoveryCache {
  readonly #store: StateStore;
  readonly #cacheMs: number;
  readonly #asking = new Map<string, Promise<unknown>>();

  constructor(store: StateStore, cacheMs: number = DEFAULT_CACHE_MS) {
    if (!(Number.isFinite(cacheMs) && cacheMs >= 0))
      throw invalid(`cacheMs must be a number from 0 up, not ${cacheMs}.`);
    this.#store = store;
    this.#cacheMs = cacheMs;
  }

  /** Callers who ask at the same time share one probe, so `find` must not follow any one caller's signal. */
  recall<T>(key: string, refresh: boolean | undefined, find: () => Promise<Finding<T>>): Promise<T> {
    const question = `${key} ${Boolean(refresh)}`;
    const answer =
      (this.#asking.get(question) as Promise<T> | undefined) ??
      this.#recall(key, refresh, find).finally(() => this.#asking.delete(question));
    this.#asking.set(question, answer);
    return answer;
  }

  async forget(key: string): Promise<void> {
    await this.#store.delete(key).catch(() => {});
  }

  async #recall<T>(key: string, refresh: boolean | undefined, find: () => Promise<Finding<T>>): Promise<T> {
    if (this.#cacheMs === 0) return (await find()).value;
    const stored = await this.#store.get(key).catch(() => undefined);
    if (!refresh && isRecord(stored?.value) && stored.value.version === 1) return stored.value.found as T;
    const { value, isComplete } = await find();
    const ttlMs = isComplete ? this.#cacheMs : Math.min(this.#cacheMs, INCOMPLETE_CACHE_MS);
    const record = { version: 1, found: value as JsonValue };
    await this.#store.compareAndSet(key, stored?.version, record, { ttlMs }).catch(() => false);
    return value;
  }
}

/** Changes with the machine, the binary, its entry and the credential, so an upgrade or a sign-in shows at once. */
export function cacheKey(
  topic: "status" | "models",
  runtimes: Runtimes,
  kind: RuntimeKind,
  targets: readonly Target[],
): string {
  const path = runtimes.binaryOf(kind)?.path;
  // The change time, because npm gives every file of every release the same modification time.
  const changedAt = path && statSync(path, { throwIfNoEntry: false })?.ctimeMs;
  const signIns = targets.map((one) => [one.endpoint, one.fingerprint, one.loginStamp, one.unavailable]);
  const facts = [hostname(), process.env.HOME, path, changedAt, kind.entry, runtimes.settingsOf(kind).entry, signIns];
  return `discovery/${topic}/${kind.id}/${createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 32)}`;
}
