import { leadingCalendarTime } from "./calendar-time.ts";
import { leadingDuration } from "./duration.ts";
import { DAY_MS } from "./wall-clock.ts";

/** Words that introduce a reset time. Other times in a message, such as a log's stamp or a "5-hour limit", are not. */
const CUE =
  /\b(?:resets?(?:_at)?|(?:try|available) again|retry(?:ing|[ _-]?delay)?|regain access|ends|wait|until|return)(?![a-z])/gi;
const FILLER = /^[ "':=~-]{0,6}(?:(?:in|at|on|after|about|for|around)[ "':=~]{1,4}){0,2}/i;
/** Chinese puts the verb last: "at TIME resets", "N seconds later retry". */
const CHINESE_TIME = /(\d{4}-\d\d-\d\d[ T][\d:]{5,8}[^重恢]{0,12})(?:重置|恢复)/;
const CHINESE_WAIT = /(\d{1,6}) ?(秒|分钟|小时)[后後]/;
const CHINESE_UNIT_MS: Readonly<Record<string, number>> = { 秒: 1000, 分钟: 60_000, 小时: 3_600_000 };
const NUMBER = /^\d{1,16}(?:\.\d{1,12})?$/;

/** Only this much is read after a cue, which keeps the whole parse linear. */
const PHRASE_LENGTH = 96;
/** No vendor's limit lasts longer, so a later time is a misreading. */
const FURTHEST_MS = 400 * DAY_MS;

/**
 * When a limit lifts, in epoch milliseconds, from a vendor's message or a header's value. `undefined` when it names
 * no time, or one that is past or over 400 days away. A clock time with no zone is read in `zone`, else in this
 * machine's; in a Chinese message it is Beijing's.
 */
export function parseResetTime(text: string, now: number = Date.now(), zone?: string): number | undefined {
  const whole = text.trim();
  if (NUMBER.test(whole)) return plausible(fromNumber(Number(whole), now), now);
  // A header's value has no cue. A long text that starts with a time is a log line.
  const bare = whole.length <= 36 ? fromPhrase(whole, now) : undefined;
  if (bare !== undefined) return bare;
  for (const cue of whole.matchAll(CUE)) {
    const start = cue.index + cue[0].length;
    const time = fromPhrase(whole.slice(start, start + PHRASE_LENGTH), now, zone);
    if (time !== undefined) return time;
  }
  return fromChinese(whole, now);
}

function fromChinese(text: string, now: number): number | undefined {
  const time = CHINESE_TIME.exec(text)?.[1];
  if (time) return fromPhrase(time, now, "+8");
  const [, amount, unit = ""] = CHINESE_WAIT.exec(text) ?? [];
  return amount === undefined ? undefined : plausible(now + Number(amount) * (CHINESE_UNIT_MS[unit] ?? 0), now);
}

function fromPhrase(text: string, now: number, zone?: string): number | undefined {
  // Date formatters put a narrow no-break space before "PM".
  const phrase = text.replace(/\s+/g, " ").replace(FILLER, "");
  if (/^next month/i.test(phrase)) {
    const today = new Date(now);
    return Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + 1);
  }
  const epoch = /^\d{10}(?:\d{3})?\b/.exec(phrase);
  if (epoch) return plausible(fromNumber(Number(epoch[0]), now), now);
  const duration = leadingDuration(phrase);
  return plausible(duration === undefined ? leadingCalendarTime(phrase, now, zone) : now + duration, now);
}

/** Vendors send seconds to wait, epoch seconds and epoch milliseconds. Their sizes tell them apart. */
function fromNumber(value: number, now: number): number {
  if (value >= 1e12) return Math.round(value);
  return Math.round(value * 1000) + (value >= 1e9 ? 0 : now);
}

function plausible(time: number | undefined, now: number): number | undefined {
  return time !== undefined && time >= now && time - now <= FURTHEST_MS ? time : undefined;
}
