import { DAY_MS, startOfDay, type WallTime, wallClock } from "./wall-clock.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

const MONTH = `(?<month>${MONTHS.join("|")})[a-z]{0,6}\\.?`;
const DAY = "(?<day>\\d{1,2})(?:st|nd|rd|th)?\\b";
const YEAR = "(?:,? (?<year>\\d{4})\\b)?";

const WEEKDAY = /^(sun|mon|tue|wed|thu|fri|sat)(?:s?day|nesday|rsday|urday)?\b,? ?/i;
const DATES = [
  /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/,
  // Month first: the vendors that print these forms are American. A short "2/5" counts retries.
  /^(?<month>\d{1,2})\/(?<day>\d{1,2})\/(?<year>\d{4})\b/,
  /^(?<month>\d\d)\/(?<day>\d\d)\b/,
  new RegExp(`^${MONTH} ${DAY}${YEAR}`, "i"),
  new RegExp(`^${DAY} ${MONTH}${YEAR}`, "i"),
];
const CLOCK = /^(?:T|,? ?(?:at )?)(\d{1,2})(?::(\d\d)(?::(\d\d(?:\.\d{1,9})?))?)? ?(?:([ap])\.?m\b\.?)?/i;
const ZONE = /^ ?\(?([A-Z]{1,12}\/[\w/+-]{1,40}|(?:UTC|GMT)?[+-]\d{1,2}(?::?\d\d)?|Z|UTC|GMT|[PE][SD]?T)(?![a-z])/i;

/** Vendors round to the minute and clocks differ, so a time this recently past means "now", not "tomorrow". */
const JUST_PASSED_MS = 5 * 60_000;

/**
 * The instant named by the date or clock time that `text` starts with. What it leaves out (the year, the day) is
 * that of its next occurrence, and a missing zone is `zone`, else this machine's, since a CLI prints local time.
 */
export function leadingCalendarTime(text: string, now: number, zone?: string): number | undefined {
  const weekday = WEEKDAY.exec(text);
  let rest = text.slice(weekday?.[0].length);
  const date = DATES.map((pattern) => pattern.exec(rest)).find(Boolean);
  rest = rest.slice(date?.[0].length);
  const time = leadingClockTime(rest);
  if (!date && !time) return undefined;
  const clock = wallClock(ZONE.exec(rest.slice(time?.length))?.[1] ?? zone);
  if (!clock) return undefined;

  const today = startOfDay(clock.read(now));
  const days = date?.groups ? daysNamed(date.groups, today) : daysAhead(weekday?.[1], today);
  // A date with no time may mean later today. It is then past, not a year away.
  const day = days.find((start) =>
    time ? clock.instantOf(start + time.sinceMidnightMs) > now - JUST_PASSED_MS : start >= today,
  );
  if (day === undefined) return undefined;
  const instant = clock.instantOf(day + (time?.sinceMidnightMs ?? 0));
  if (instant >= now) return instant;
  return time ? now + 60_000 : undefined;
}

function leadingClockTime(text: string): { sinceMidnightMs: number; length: number } | undefined {
  const [whole, hours, minutes, seconds = "0", half] = CLOCK.exec(text) ?? [];
  if (whole === undefined || (minutes === undefined && half === undefined)) return undefined;
  if (Number(hours) > (half ? 12 : 23) || Number(minutes ?? 0) > 59) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const sinceMidnightMs = Math.round(((hour * 60 + Number(minutes ?? 0)) * 60 + Number(seconds)) * 1000);
  return { sinceMidnightMs, length: whole.length };
}

function daysNamed({ year, month = "", day }: Record<string, string | undefined>, today: WallTime): WallTime[] {
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.toLowerCase());
  const thisYear = new Date(today).getUTCFullYear();
  return (year ? [Number(year)] : [thisYear, thisYear + 1])
    .map((candidate) => Date.UTC(candidate, monthIndex, Number(day)))
    .filter((start) => new Date(start).getUTCMonth() === monthIndex);
}

/** From yesterday, for a time just before midnight that has only now passed. */
function daysAhead(weekday: string | undefined, today: WallTime): WallTime[] {
  return Array.from({ length: 9 }, (_, index) => today + (index - 1) * DAY_MS).filter(
    (start) => !weekday || WEEKDAYS[new Date(start).getUTCDay()] === weekday.toLowerCase(),
  );
}
