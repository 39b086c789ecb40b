import { isRecord } from "../../contract/json.ts";
import type { StateStore } from "../../contract/state-store.ts";

/** The store's own expiry ends a dead holder's lease, so the machines' clocks need not agree. */
const LEASE_MS = 20_000;
const RENEW_EVERY_MS = 4000;

/** The right to work on one run. */
export class Lease {
  readonly holder: string = crypto.randomUUID();
  readonly #store: StateStore;
  readonly #key: string;
  #timer: ReturnType<typeof setInterval> | undefined;
  #renewal: Promise<void> | undefined;

  constructor(store: StateStore, key: string) {
    this.#store = store;
    this.#key = key;
  }

  /** Takes it or extends it, unless another call holds it. */
  take(): Promise<boolean> {
    return this.#write({ version: 1, holder: this.holder });
  }

  /** Renews it until it is released. Calls back when another call has it, or could have by now. */
  hold(onLost: (cause?: unknown) => void): void {
    let renewedAt = Date.now();
    const renew = async (): Promise<void> => {
      const askedAt = Date.now();
      try {
        if (await this.take()) renewedAt = askedAt;
        else onLost();
      } catch (error) {
        if (Date.now() + RENEW_EVERY_MS >= renewedAt + LEASE_MS) onLost(error);
      }
      this.#renewal = undefined;
    };
    this.#timer = setInterval(() => {
      this.#renewal ??= renew();
    }, RENEW_EVERY_MS);
    // A run that its reader has abandoned must not keep the process alive.
    this.#timer.unref?.();
  }

  /** Never fails: a lease that cannot be given back lapses. */
  async release(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewal;
    await this.#write({ version: 1 }).catch(() => {});
  }

  async #write(value: { version: 1; holder?: string }): Promise<boolean> {
    const current = await this.#store.get(this.#key);
    const holder = isRecord(current?.value) ? current.value.holder : undefined;
    if (holder !== undefined && holder !== this.holder) return false;
    return this.#store.compareAndSet(this.#key, current?.version, value, { ttlMs: LEASE_MS });
  }
}
