import { parseResetTime } from "./reset-time.ts";

/** Response headers as Node gives them. Names may be in any letter case. */
export type HeaderValues = Readonly<Record<string, string | readonly string[] | undefined>>;

export interface HeaderResets {
  /** From `retry-after`, which is about this very request. */
  readonly asked?: number | undefined;
  /** When the last of the buckets that are used up refills. */
  readonly emptyBuckets?: number | undefined;
  /** When the first bucket refills, used up or not. */
  readonly anyBucket?: number | undefined;
}

export function readResetHeaders(headers: HeaderValues, now: number): HeaderResets {
  const values = new Map(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), [value].flat()[0]?.trim() ?? ""]),
  );
  const buckets = [...values].flatMap(([name, value]) => {
    const time = name.includes("ratelimit") && name.includes("reset") ? parseResetTime(value, now) : undefined;
    if (time === undefined) return [];
    const remaining = values.get(name.replace("reset", "remaining"));
    return { time, empty: remaining === "0" || values.get(name.replace("reset", "status")) === "rejected" };
  });
  buckets.sort((first, second) => first.time - second.time);
  return {
    asked:
      parseResetTime(`${values.get("retry-after-ms")}ms`, now) ?? parseResetTime(values.get("retry-after") ?? "", now),
    emptyBuckets: buckets.findLast((bucket) => bucket.empty)?.time,
    anyBucket: buckets[0]?.time,
  };
}
