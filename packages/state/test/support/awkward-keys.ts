import type { StateStore } from "@understudy/core";
import { expect } from "vitest";

const KEYS = [
  "",
  "a",
  "A",
  "a/b",
  "a\\b",
  "../a",
  "a*",
  "a?",
  "[a]",
  'a"',
  "a\0",
  "a\n",
  "é",
  "e\u0301",
  "😀",
  "\ud83d",
  "\ud83e",
  "CON",
  "k".repeat(100_000),
];

/** Keys that a file system or a Redis pattern could confuse stay apart, and are listed by every prefix. */
export async function checkAwkwardKeys(store: StateStore) {
  for (const [index, key] of KEYS.entries()) expect(await store.compareAndSet(key, undefined, index)).toBe(true);
  for (const [index, key] of KEYS.entries()) {
    expect((await store.get(key))?.value).toBe(index);
    const listed = (await store.list(key)).map((record) => record.key);
    expect(listed.sort()).toEqual(KEYS.filter((other) => other.startsWith(key)).sort());
  }
}
