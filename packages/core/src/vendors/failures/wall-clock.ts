/**
 * What a clock shows, written as the epoch milliseconds at which a clock in UTC shows the same.
 * That makes calendar arithmetic plain `Date.UTC` arithmetic.
 */
export type WallTime = number;

/** Converts between instants and what one zone's clocks show. */
export interface WallClock {
  read(instant: number): WallTime;
  instantOf(time: WallTime): number;
}

export const DAY_MS = 86_400_000;

const ABBREVIATIONS: Readonly<Record<string, string>> = {
  z: "+0",
  utc: "+0",
  gmt: "+0",
  pst: "-8",
  pdt: "-7",
  est: "-5",
  edt: "-4",
  pt: "America/Los_Angeles",
  et: "America/New_York",
};

/** The clock of an IANA zone, an offset or an abbreviation; of this machine without one; `undefined` if unknown. */
export function wallClock(zone?: string): WallClock | undefined {
  const offsetAt = offsetsOf(zone && (ABBREVIATIONS[zone.toLowerCase()] ?? zone));
  if (!offsetAt) return undefined;
  return {
    read: (instant: number): WallTime => instant + offsetAt(instant),
    // The second look-up corrects a first guess that fell on the other side of a daylight-saving change.
    instantOf: (time: WallTime): number => time - offsetAt(time - offsetAt(time)),
  };
}

export function startOfDay(time: WallTime): WallTime {
  return Math.floor(time / DAY_MS) * DAY_MS;
}

function offsetsOf(zone: string | undefined): ((instant: number) => number) | undefined {
  if (zone === undefined) return (instant: number): number => -new Date(instant).getTimezoneOffset() * 60_000;
  const fixed = offsetIn(zone);
  if (fixed !== undefined) return (): number => fixed;
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
    return (instant: number): number => offsetIn(format.format(instant)) ?? 0;
  } catch {
    return undefined;
  }
}

function offsetIn(text: string): number | undefined {
  const match = /(?:^| )(?:UTC|GMT)?([+-])(\d{1,2}):?(\d\d)?$/i.exec(text);
  if (!match) return undefined;
  return (match[1] === "-" ? -1 : 1) * (Number(match[2]) * 60 + Number(match[3] ?? 0)) * 60_000;
}
