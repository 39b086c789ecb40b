import { isRecord, type JsonValue } from "../../contract/json.ts";
import type { StateStore } from "../../contract/state-store.ts";
import type { JournalEntry } from "../journal/entries.ts";
import { sleep } from "../run/timers.ts";

// A stored journal is a head and numbered pages. A page is written once, so each entry costs one write however long
// the journal is, and a host that has lost its lease finds its next page taken.

const VERSION = 1;
const LIFETIME_MS = 7 * 86_400_000;
/** Pages outlast the head, so a journal is there whole or not at all. */
const PAGE_LIFETIME_MS = LIFETIME_MS + 3_600_000;
const READ_BATCH = 16;
const RETRY_DELAYS_MS = [100, 500, 1500];

export interface Head {
  readonly version: 1;
  /** Keeps the pages apart from those of an expired run with the same id. */
  readonly id: string;
  readonly promptDigest: string;
  readonly sessionId: string;
}

export async function readHead(store: StateStore, key: string): Promise<Head | undefined> {
  const value = (await store.get(key))?.value;
  return value === undefined ? undefined : (checked(key, value, "id") as unknown as Head);
}

/** Only for the holder of the lease. */
export async function createHead(store: StateStore, key: string, fields: Omit<Head, "version" | "id">): Promise<Head> {
  const head = { version: VERSION, id: crypto.randomUUID(), ...fields } as const;
  if (await store.compareAndSet(key, undefined, head, { ttlMs: LIFETIME_MS })) return head;
  throw new Error(`Another call has just started ${key}.`);
}

export class JournalPages {
  readonly #store: StateStore;
  readonly #prefix: string;
  readonly #writer: string;
  #next = 0;

  constructor(store: StateStore, headKey: string, { id }: Head, writer: string) {
    this.#store = store;
    this.#prefix = `${headKey}/${id}/`;
    this.#writer = writer;
  }

  async read(): Promise<JournalEntry[]> {
    const pages: JournalEntry[][] = [];
    for (let size = 1; ; size = READ_BATCH) {
      const keys = Array.from({ length: size }, (_, index) => this.#prefix + (this.#next + index));
      for (const page of await Promise.all(keys.map((key) => this.#store.get(key)))) {
        if (!page) return pages.flat();
        pages.push(checked(page.key, page.value, "entries").entries as JournalEntry[]);
        this.#next++;
      }
    }
  }

  /** False when another call has written this page first. */
  async write(entries: readonly JsonValue[]): Promise<boolean> {
    const key = this.#prefix + this.#next++;
    const page = { version: VERSION, writer: this.#writer, entries };
    for (let retries = 0; ; retries++) {
      try {
        if (await this.#store.compareAndSet(key, undefined, page, { ttlMs: PAGE_LIFETIME_MS })) return true;
        // A write that timed out may have landed all the same.
        const found = (await this.#store.get(key))?.value;
        return isRecord(found) && found.writer === this.#writer;
      } catch (error) {
        const delayMs = RETRY_DELAYS_MS[retries];
        if (delayMs === undefined) throw error;
        await sleep(delayMs);
      }
    }
  }
}

function checked(key: string, value: JsonValue, field: "id" | "entries"): Record<string, unknown> {
  if (isRecord(value) && value.version === VERSION) {
    const { id, entries } = value;
    if (field === "id" ? typeof id === "string" : Array.isArray(entries) && entries.every(isRecord)) return value;
  }
  throw new Error(
    `The record ${key} is not part of a version ${VERSION} journal; a newer release may have written it.`,
  );
}
