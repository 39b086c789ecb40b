import { memoryStore } from "@understudy/core";
import { storeConformance } from "@understudy/testing";
import { describe, expect, test } from "vitest";

describe("memoryStore", () => {
  for (const check of storeConformance(memoryStore)) test(check.name, () => check.run());
});

test("the checks leave a shared store as they found it", async () => {
  const store = memoryStore();
  await store.compareAndSet("health/other", undefined, 1);
  await Promise.all(storeConformance(() => store).map((check) => check.run()));
  expect((await store.list("")).map((record) => record.key)).toEqual(["health/other"]);
});

async function overwrite(store, key, value, options) {
  while (!(await store.compareAndSet(key, (await store.get(key))?.version, value, options)));
  return true;
}

function racy(store) {
  return {
    compareAndSet: async (key, version, value) =>
      (await store.get(key))?.version === version && overwrite(store, key, value),
  };
}

/** For each check, the methods that break a sound store in the way that the check is for. */
const FAULTS = {
  "keeps every kind of JSON value": (store) => ({
    compareAndSet: (key, version, value) => store.compareAndSet(key, version, value || null),
  }),
  "creates a record only where there is none": (store) => ({
    compareAndSet: (key, version, value) =>
      version ? store.compareAndSet(key, version, value) : overwrite(store, key, value),
  }),
  "writes only at the current version": (store) => ({ compareAndSet: (key, _, value) => overwrite(store, key, value) }),
  "deletes a record, and never reuses its version": (store) => ({
    get: async (key) => (await store.get(key)) && { ...(await store.get(key)), version: "same" },
  }),
  "lists exactly the records under a prefix": (store) => ({
    list: (prefix) => store.list(prefix.replace(/[*?].*/, "")),
  }),
  "keeps keys apart, whatever their characters": (store) => ({
    get: (key) => store.get(key.toLowerCase()),
    compareAndSet: (key, version, value) => store.compareAndSet(key.toLowerCase(), version, value),
  }),
  "shares no object with its caller"(store) {
    let cached: unknown;
    return { get: async (key) => (cached ??= await store.get(key)) };
  },
  "expires a record, and never reuses its version": (store) => ({
    compareAndSet: (key, version, value) => store.compareAndSet(key, version, value),
  }),
  "takes a record's lifetime from its latest write": (store) => ({
    compareAndSet: (key, version, value, { ttlMs = 50 }) => store.compareAndSet(key, version, value, { ttlMs }),
  }),
  "lets one of many concurrent writers win": racy,
  "loses no concurrent update": racy,
};

test.each(storeConformance(memoryStore).map((check) => check.name))("a broken store fails '%s'", async (name) => {
  const store = memoryStore();
  const broken = { ...store, ...FAULTS[name](store) };
  const check = storeConformance(() => broken).find((candidate) => candidate.name === name);
  await expect(check.run()).rejects.toThrow(/ was .*, not |version/);
});
