import { isRecord } from "../../contract/json.ts";
import type { CatalogEntry } from "./entry.ts";

type Changes<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [Key in keyof T]?: Changes<T[Key]> | null | undefined }
    : T;

/** Changes to an entry: objects are merged, lists and plain values are replaced, and `null` removes a field. */
export type EntryOverride = Changes<CatalogEntry>;

/** A copy of `entry` with `override` applied. */
export function overrideEntry(entry: CatalogEntry, override: EntryOverride | undefined): CatalogEntry {
  return merge(entry, override) as CatalogEntry;
}

function merge(base: unknown, changes: unknown): unknown {
  if (changes === undefined) return base;
  if (!isRecord(changes)) return changes;
  const merged = new Map(Object.entries(isRecord(base) ? base : {}));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
