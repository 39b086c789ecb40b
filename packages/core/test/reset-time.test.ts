import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { parseResetTime } from "../src/vendors/failures/reset-time.ts";

const NOW = Date.parse("2026-12-10T12:00:00Z"); // A Thursday.
const iso = (text: string, now = NOW) => {
  const time = parseResetTime(text, now);
  return time === undefined ? undefined : new Date(time).toISOString().replace(".000", "");
};

afterEach(() => vi.unstubAllEnvs());

describe("parseResetTime", () => {
  it.each([
    ["30", 30_000],
    [" 0.5 ", 500],
    ["0", 0],
    ["20ms", 20],
    ["6m0s", 360_000],
    ["2m59.56s", 179_560],
    ["Individual quota reached. Please upgrade. Resets in 4h53m54s.", 17_634_000],
    ["Resets in 1h 2m 3s", 3_723_000],
    ["Resets in 1d 4h", 100_800_000],
    ["rate limit exceeded: Please try again in 5s", 5000],
    ["Suggested retry after 7s.", 7000],
    ["Please retry in 34.074824224s.", 34_075],
    ["TRY AGAIN IN 2 HOURS AND 5 MINUTES", 7_500_000],
    ["try again in 4 days 20 hours 9 minutes.", 418_140_000],
    ['"retryDelay": "34s"', 34_000],
    ["2026-12-10T11:59:59Z ERROR the 5-hour limit was hit, please wait 60 seconds", 60_000],
  ])("reads the delay in %j", (text, delay) => {
    expect(parseResetTime(text, NOW)).toBe(NOW + delay);
  });

  it.each([
    ["1796911200", "2026-12-10T14:00:00Z"],
    ["1796911200000", "2026-12-10T14:00:00Z"],
    ['{"resets_at":1796911200}', "2026-12-10T14:00:00Z"],
    ["2026-12-10T12:00:30Z", "2026-12-10T12:00:30Z"],
    ["2026-12-10T18:00:30.5+05:30", "2026-12-10T12:30:30.500Z"],
    ["Thu, 10 Dec 2026 12:05:00 GMT", "2026-12-10T12:05:00Z"],
    ["You will regain access on 2027-01-01 at 00:00 UTC.", "2027-01-01T00:00:00Z"],
    ["You've hit your 5-hour limit · resets 7:18pm (UTC)", "2026-12-10T19:18:00Z"],
    ["resets 3am (Asia/Kolkata)", "2026-12-10T21:30:00Z"],
    ["resets 12am (America/Argentina/Buenos_Aires)", "2026-12-11T03:00:00Z"],
    ["resets 12pm (Etc/GMT+5)", "2026-12-10T17:00:00Z"],
    ["resets Dec 14, 9am (Europe/Paris)", "2026-12-14T08:00:00Z"],
    ["resets Jan 2 at 9:30am (UTC)", "2027-01-02T09:30:00Z"],
    ["resets Mon 12:00am (UTC)", "2026-12-14T00:00:00Z"],
    ["Please return next month to continue building.", "2027-01-01T00:00:00Z"],
    // With no zone, the machine's: Tokyo here.
    ["You’ve hit your usage limit. Upgrade, or try again at 7:18 PM.", "2026-12-11T10:18:00Z"],
    ["try again at Dec 28th, 2026 7:18\u202fPM.", "2026-12-28T10:18:00Z"],
    ["Your usage limits will reset when your monthly cycle ends on 12/18/2026.", "2026-12-17T15:00:00Z"],
    ["The limits reset on 01/01", "2026-12-31T15:00:00Z"],
  ])("reads the time in %j", (text, expected) => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    expect(iso(text)).toBe(expected);
  });

  it("limit-with-zoned-clock-reset", () => {
    const text = "You've hit your session limit · resets 10:20pm (America/Denver)";
    expect(iso(text, Date.parse("2026-07-27T01:00:00Z"))).toBe("2026-07-27T04:20:00Z");
  });

  it("crosses a daylight-saving change", () => {
    expect(iso("resets 5am (America/New_York)", Date.parse("2026-03-08T01:00:00Z"))).toBe("2026-03-08T09:00:00Z");
  });

  it("does not wait a day for a minute that has just begun", () => {
    expect(iso("resets 12pm (UTC)", NOW + 20_000)).toBe("2026-12-10T12:01:20Z");
    expect(iso("resets 11:59pm (UTC)", Date.parse("2026-12-11T00:00:10Z"))).toBe("2026-12-11T00:01:10Z");
  });

  it.each([
    "",
    "-5",
    "Please wait a moment before trying again.",
    "You've hit your 5-hour limit",
    "connection reset by peer",
    "retry 2/5",
    "Retrying 3/10 after an error",
    "resets 25:00",
    "resets 3pm (Mars/Olympus)",
    "resets on 02/30/2027",
    "resets on 12/10 (UTC)",
    "resets 2020-01-01T00:00:00Z",
    "try again in 9999 days",
  ])("finds no time in %j", (text) => {
    expect(parseResetTime(text, NOW)).toBeUndefined();
  });

  it("gives a whole, future time or nothing, whatever the text", () => {
    const words = [
      "resets ",
      "try again ",
      "in ",
      "at ",
      "on ",
      "Dec ",
      "Mon ",
      "pm",
      "s",
      "h",
      ":",
      "/",
      "-",
      "T",
      " ",
    ];
    const token = fc.oneof(
      fc.constantFrom(...words, "(UTC)", "(Asia/Tokyo)", "constructor", "+"),
      fc.nat(60).map(String),
      fc.nat().map(String),
      fc.string({ unit: "binary", maxLength: 3 }),
    );
    const holds = (tokens: string[]) => {
      const time = parseResetTime(tokens.join(""), NOW);
      return time === undefined || (Number.isInteger(time) && time >= NOW);
    };
    fc.assert(fc.property(fc.array(token, { maxLength: 12 }), holds), { seed: 1, numRuns: 5000 });
  });

  // Quadratic work on a megabyte would outlast the test's time limit many times over.
  it.each(["1", " ", "reset ", "resets in 1", "retry 1:"])("finishes on a megabyte of %j", (unit) => {
    expect(parseResetTime(`x${unit.repeat(1e6 / unit.length)}. Try again in 5s`, NOW)).toBe(NOW + 5000);
  });
});
