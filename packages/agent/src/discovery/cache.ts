import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { hostname } from "node:os";
import type { JsonValue, StateStore, Target } from "@understudy/core";
import { invalid, isRecord } from "@understudy/core/internal";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import type { Runtimes } from "../registry/runtimes.ts";

const FORMAT = 1;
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

export interface Question<T> {
  readonly refresh: boolean | undefined;
  /** Whether a stored answer has the right shape. */
  isWhole(found: unknown): boolean;
  /** Callers who ask at the same time share one call, so it must not follow any one caller's signal. */
  find(): Promise<Finding<T>>;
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

  recall<T>(key: string, question: Question<T>): Promise<T> {
    const asked = `${key} ${Boolean(question.refresh)}`;
    const answer =
      (this.#asking.get(asked) as Promise<T> | undefined) ??
      this.#recall(key, question).finally(() => this.#asking.delete(asked));
    this.#asking.set(asked, answer);
    return answer;
  }

  async forget(key: string): Promise<void> {
    await this.#store.delete(key).catch(() => {});
  }

  async #recall<T>(key: string, { refresh, isWhole, find }: Question<T>): Promise<T> {
    if (this.#cacheMs === 0) return (await find()).value;
    const stored = await this.#store.get(key).catch(() => undefined);
    const { format, found }: Record<string, unknown> = isRecord(stored?.value) ? stored.value : {};
    if (!refresh && format === FORMAT && isWhole(found)) return found as T;
    const { value, isComplete } = await find();
    if (typeof format === "number" && format > FORMAT) return value;
    const ttlMs = isComplete ? this.#cacheMs : Math.min(this.#cacheMs, INCOMPLETE_CACHE_MS);
    const record = { format: FORMAT, found: value as JsonValue };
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
  const facts = [hostname(), process.env.HOME, path, changedAt, runtimes.entryOf(kind), signIns];
  return `discovery/${topic}/${kind.id}/${createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 32)}`;
}
