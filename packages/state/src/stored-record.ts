import type { JsonValue, StateRecord } from "@understudy/core";
import { isRecord } from "@understudy/core/internal";

const FORMAT = 1;

/** One record as both stores keep it. */
export interface StoredRecord extends StateRecord {
  /** Epoch milliseconds. Files only: Redis expires its keys itself. */
  readonly expiresAt?: number | undefined;
}

/** How the text of a record with this version starts. Redis compares it without parsing the rest. */
export function headerOf(version: string): string {
  return `{"format":${FORMAT},"version":${JSON.stringify(version)},`;
}

/** The text of a record with a new version. */
export function encodeRecord(key: string, value: JsonValue, expiresAt?: number): string {
  return headerOf(crypto.randomUUID()) + JSON.stringify({ key, expiresAt, value }).slice(1);
}

/** Throws an error that names `place` for anything but a record of this format. */
export function decodeRecord(text: string, place: string): StoredRecord {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (cause) {
    throw corrupt(place, cause);
  }
  if (!isRecord(data)) throw corrupt(place);
  const { format, key, version, value, expiresAt } = data;
  if (typeof format === "number" && format > FORMAT) {
    throw new Error(
      `${place} has format ${format}, from a newer Understudy, and was left as it is. Upgrade to read it.`,
    );
  }
  if (format !== FORMAT || typeof key !== "string" || typeof version !== "string" || value === undefined) {
    throw corrupt(place);
  }
  if (expiresAt !== undefined && typeof expiresAt !== "number") throw corrupt(place);
  return { key, version, value: value as JsonValue, expiresAt };
}

export function withoutExpiry({ key, value, version }: StoredRecord): StateRecord {
  return { key, value, version };
}

function corrupt(place: string, cause?: unknown): Error {
  return new Error(`${place} is not a valid state record, and was left as it is. Restore it or remove it.`, { cause });
}
