const PART =
  /(\d{1,10}(?:\.\d{1,12})?) ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z]),? ?(?:and )?/giy;

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** The milliseconds of the duration that `text` starts with: `20ms`, `2m59.56s`, `1d 4h`, `2 hours and 5 minutes`. */
export function leadingDuration(text: string): number | undefined {
  let total: number | undefined;
  for (const [, amount, unit = ""] of text.toLowerCase().matchAll(PART)) {
    const scale = unit === "ms" || unit.startsWith("milli") ? 1 : (UNIT_MS[unit.charAt(0)] ?? 0);
    total = (total ?? 0) + Number(amount) * scale;
  }
  return total === undefined ? undefined : Math.round(total);
}
