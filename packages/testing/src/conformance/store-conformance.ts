import { randomUUID } from "node:crypto";
import type { JsonValue, StateStore } from "@understudy/core";
import { sleep } from "@understudy/core/internal";
import { type ConformanceCheck, ensure, ensureEqual } from "./check.ts";

/** `key` is unique to the check, so that checks can share a store that holds other records. */
type StoreCheck = (store: StateStore, key: string) => Promise<void>;

const SHORT_TTL_MS = 100;
const LONG_TTL_MS = 600_000;

const CHECKS: Readonly<Record<string, StoreCheck>> = {
  "keeps every kind of JSON value": keepsValues,
  "creates a record only where there is none": createsOnce,
  "writes only at the current version": writesAtCurrentVersion,
  "deletes a record, and never reuses its version": deletes,
  "lists exactly the records under a prefix": lists,
  "keeps keys apart, whatever their characters": keepsKeysApart,
  "shares no object with its caller": copiesValues,
  "expires a record, and never reuses its version": expires,
  "takes a record's lifetime from its latest write": renewsLifetime,
  "lets one of many concurrent writers win": hasOneWinner,
  "loses no concurrent update": losesNoUpdate,
};

/**
 * The checks that a `StateStore` must pass. Each calls `create` once, works under a random key prefix and deletes what
 * it wrote. Closing the store is up to you.
 */
export function storeConformance(create: () => StateStore | Promise<StateStore>): ConformanceCheck[] {
  return Object.entries(CHECKS).map(([name, check]) => ({
    name,
    async run(): Promise<undefined> {
      const store = await create();
      const key = `conformance/${randomUUID()}/`;
      try {
        await check(store, key);
      } finally {
        for (const record of await store.list(key)) if (record.key.startsWith(key)) await store.delete(record.key);
      }
    },
  }));
}

/** Writes over whatever is there, and returns the new version. */
async function put(store: StateStore, key: string, value: JsonValue, ttlMs?: number): Promise<string> {
  const written = await store.compareAndSet(key, (await store.get(key))?.version, value, { ttlMs });
  ensure(written, `A write to ${JSON.stringify(key)} at its current version was refused.`);
  const record = await store.get(key);
  ensure(typeof record?.version === "string", `${JSON.stringify(key)} has no version after a write.`);
  return record.version;
}

async function keepsValues(store: StateStore, key: string): Promise<void> {
  const nested = JSON.parse('{"list":[1,[],{}],"__proto__":{"version":"x"}}');
  const values = [null, false, 0, 0.1 + 0.2, Number.MAX_SAFE_INTEGER, "", 'ü🎭"\n\0', "x".repeat(200_000), [], nested];
  ensureEqual(await store.get(key), undefined, "A record that was never written");
  for (const value of values) {
    const version = await put(store, key, value);
    ensureEqual({ ...(await store.get(key)) }, { key, value, version }, "The record read back");
  }
}

async function createsOnce(store: StateStore, key: string): Promise<void> {
  ensureEqual(await store.compareAndSet(key, "1", 1), false, "A write to a missing record with a version");
  ensureEqual(await store.compareAndSet(key, undefined, 2), true, "The first write");
  ensureEqual(await store.compareAndSet(key, undefined, 3), false, "A second write with no version");
  ensureEqual((await store.get(key))?.value, 2, "The value after a refused write");
}

async function writesAtCurrentVersion(store: StateStore, key: string): Promise<void> {
  const first = await put(store, key, "same");
  ensure(
    (await put(store, key, "same")) !== first,
    "The version did not change when the same value was written again.",
  );
  ensureEqual(await store.compareAndSet(key, first, "stale"), false, "A write at an old version");
  ensureEqual((await store.get(key))?.value, "same", "The value after a refused write");
}

async function deletes(store: StateStore, key: string): Promise<void> {
  const version = await put(store, key, 1);
  await put(store, `${key}other`, 2);
  await store.delete(key);
  await store.delete(key);
  ensureEqual((await store.get(`${key}other`))?.value, 2, "A neighbour of a deleted record");
  await store.delete(`${key}other`);
  await ensureGone(store, key, version, "deleted");
}

async function expires(store: StateStore, key: string): Promise<void> {
  await store.compareAndSet(key, undefined, 1, { ttlMs: SHORT_TTL_MS });
  // On a slow machine it may have expired already.
  const version = (await store.get(key))?.version ?? "expired";
  await sleep(SHORT_TTL_MS * 2);
  await ensureGone(store, key, version, "expired");
}

async function ensureGone(store: StateStore, key: string, version: string, how: string): Promise<void> {
  ensureEqual(await store.list(key), [], `The list after the record was ${how}`);
  ensureEqual(await store.get(key), undefined, `The ${how} record`);
  ensureEqual(await store.compareAndSet(key, version, 1), false, `A write at the ${how} record's version`);
  ensure((await put(store, key, 1)) !== version, `The ${how} record's version came back, so an old write could win.`);
}

async function renewsLifetime(store: StateStore, key: string): Promise<void> {
  const longEnoughMs = SHORT_TTL_MS * 5;
  const lifetimes = { kept: [longEnoughMs, undefined], longer: [longEnoughMs, LONG_TTL_MS] };
  for (const [name, [first, second]] of Object.entries(lifetimes)) {
    await put(store, key + name, 1, first);
    await put(store, key + name, 2, second);
  }
  await store.compareAndSet(`${key}shorter`, await put(store, `${key}shorter`, 1), 2, { ttlMs: SHORT_TTL_MS });
  await store.compareAndSet(`${key}longer`, "stale", 3, { ttlMs: SHORT_TTL_MS });
  await sleep(longEnoughMs + SHORT_TTL_MS);
  ensureEqual(await keysUnder(store, key), [`${key}kept`, `${key}longer`], "The list of live records");
}

async function lists(store: StateStore, key: string): Promise<void> {
  for (const name of ["a", "a/1", "ab", "b/a", "*", "[a]"]) await put(store, key + name, name);
  ensureEqual(await keysUnder(store, `${key}a`), [`${key}a`, `${key}a/1`, `${key}ab`], "The list under a prefix");
  for (const name of ["*", "[a]", "b/"]) {
    const record = await store.get(key + (name === "b/" ? "b/a" : name));
    ensureEqual(await store.list(key + name), [record], `The list under the prefix "${name}"`);
  }
  ensureEqual(await store.list(`${key}?`), [], "The list under a prefix that no key has");
  const everything = await keysUnder(store, "");
  ensureEqual(everything.filter((name) => name.startsWith(key)).length, 6, "The count under the empty prefix");
}

async function keepsKeysApart(store: StateStore, key: string): Promise<void> {
  const names = ["a", "A", "a/b", "a_b", "a%2Fb", "a\\b", "a:b", "a b", "x/../a", ".", "é🎭", "\n", "k".repeat(400)];
  for (const name of names) await put(store, key + name, name);
  for (const name of names) ensureEqual((await store.get(key + name))?.value, name, "The value under an awkward key");
  ensureEqual(await keysUnder(store, key), names.map((name) => key + name).sort(), "The list of keys");
}

async function copiesValues(store: StateStore, key: string): Promise<void> {
  const written = { count: 1 };
  await put(store, key, written);
  written.count = 2;
  Reflect.set(Object((await store.get(key))?.value), "count", 3);
  ensureEqual((await store.get(key))?.value, { count: 1 }, "The value after the caller changed its own copies");
}

async function hasOneWinner(store: StateStore, key: string): Promise<void> {
  for (const what of ["creating", "replacing"]) {
    const version = (await store.get(key))?.version;
    const won = await Promise.all(Array.from({ length: 20 }, (_, writer) => store.compareAndSet(key, version, writer)));
    ensureEqual(won.filter(Boolean).length, 1, `The number of writers that succeeded in ${what} one record`);
    ensureEqual((await store.get(key))?.value, won.indexOf(true), "The value, which should be the winner's,");
  }
}

async function losesNoUpdate(store: StateStore, key: string): Promise<void> {
  const writers = 12;
  async function increment(counter: string): Promise<void> {
    // Each refusal means that another writer succeeded, so nobody needs more tries than there are writers.
    for (let tries = 0; tries < writers; tries++) {
      const record = await store.get(counter);
      if (await store.compareAndSet(counter, record?.version, Number(record?.value ?? 0) + 1)) return;
    }
    throw new Error("A write was refused more often than other writers succeeded.");
  }
  await Promise.all(Array.from({ length: writers }, (_, writer) => increment(key + (writer % 2))));
  const counts = (await store.list(key)).map((record) => record.value);
  ensureEqual(counts, [writers / 2, writers / 2], "Two counters' totals");
}

async function keysUnder(store: StateStore, prefix: string): Promise<string[]> {
  return (await store.list(prefix)).map((record) => record.key).sort();
}
