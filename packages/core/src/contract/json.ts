/** Anything that survives `JSON.stringify` and `JSON.parse` unchanged. */
export type JsonValue = null | boolean | number | string | readonly JsonValue[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: JsonValue | undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Drops `undefined` fields, so that an object equals its own JSON round trip. */
export function compact<T extends object>(value: T): T {
  const result: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) result[key] = value[key];
  return result as T;
}

/**
 * `{ ...base, ...fields }`, for objects that every run makes. On Node 20, a literal that opens with a spread and adds
 * a field gets a hidden class of its own each time, which makes it slow to build and to read.
 */
export function extended<Base extends object, const Fields extends object>(
  base: Base,
  fields: Fields,
): Omit<Base, keyof Fields> & Fields {
  return { __proto__: Object.prototype, ...base, ...fields };
}
