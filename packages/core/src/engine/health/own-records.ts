import type { StateStore } from "../../contract/state-store.ts";
import { endOf, type HealthRecord, lifetimeOf } from "./health-record.ts";

/** Tenants bring their own keys, so there is no end to the records that a process could meet. */
const MAX_RECORDS = 10_000;

interface Entry {
  readonly record: HealthRecord;
  readonly isSaved: boolean;
  readonly expiresAt: number;
}

/** This process's copy of a store's health records. It stands in while the store, or one record, cannot be used. */
export class OwnRecords {
  static readonly #byStore = new WeakMap<StateStore, OwnRecords>();
  readonly #entries = new Map<string, Entry>();

  static of(store: StateStore): OwnRecords {
    const own = OwnRecords.#byStore.get(store) ?? new OwnRecords();
    OwnRecords.#byStore.set(store, own);
    return own;
  }

  get(key: string): HealthRecord | undefined {
    return this.#live(key)?.record;
  }

  isUnsaved(key: string): boolean {
    return this.#live(key)?.isSaved === false;
  }

  /** The record that counts, given the store's: that one, unless it has missed a change of ours. */
  reconcile(key: string, stored: HealthRecord | undefined): HealthRecord | undefined {
    const own = this.#live(key);
    if (own && !own.isSaved && !(stored && endOf(stored) > Math.max(Date.now(), endOf(own.record)))) return own.record;
    this.note(key, stored, true);
    return stored;
  }

  note(key: string, record: HealthRecord | undefined, isSaved: boolean): void {
    this.#entries.delete(key);
    if (!record) return;
    const now = Date.now();
    this.#entries.set(key, { record, isSaved, expiresAt: now + lifetimeOf(record, now) });
    if (this.#entries.size > MAX_RECORDS) this.#entries.delete(this.#entries.keys().next().value ?? key);
  }

  forget(matches: (key: string, record: HealthRecord) => boolean): void {
    for (const [key, { record }] of this.#entries) if (matches(key, record)) this.#entries.delete(key);
  }

  #live(key: string): Entry | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.expiresAt > Date.now() ? entry : undefined;
  }
}
