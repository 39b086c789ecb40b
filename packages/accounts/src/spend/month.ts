import { invalid, quote } from "@understudy/core/internal";

export interface MonthOptions {
  /** A calendar month in UTC, such as `2026-12`. Default: this one. */
  readonly month?: string | undefined;
}

export function currentMonth(): string {
  return new Date().toISOString().slice(0, 7);
}

export function checkMonth({ month = currentMonth() }: MonthOptions): string {
  if (/^\d{4}-(?:0[1-9]|1[0-2])$/.test(month)) return month;
  throw invalid(`The month ${quote(String(month))} must be written like 2026-12.`);
}

/** Epoch milliseconds at which the next month starts. */
export function endOf(month: string): number {
  return Date.UTC(Number(month.slice(0, 4)), Number(month.slice(5)));
}
