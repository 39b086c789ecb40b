// A vendor's JSON is unknown until checked. These read a field as its expected type, or as absent.
import { isRecord } from "./json.ts";

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = {};

export function recordOf(value: unknown): Fields {
  return isRecord(value) ? value : NO_FIELDS;
}

export function recordsOf(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** An empty string is absent. */
export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function countOf(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}

/** Unknown only when all of them are. */
export function sumOf(...values: unknown[]): number | undefined {
  const counts = values.map(countOf).filter((count) => count !== undefined);
  return counts.length === 0 ? undefined : counts.reduce((sum, count) => sum + count);
}
