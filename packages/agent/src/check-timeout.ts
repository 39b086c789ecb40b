import { invalid, MAX_TIMER_MS } from "@understudy/core/internal";

export function checkTimeout(timeoutMs: number): void {
  if (Number.isInteger(timeoutMs) && timeoutMs > 0 && timeoutMs <= MAX_TIMER_MS) return;
  throw invalid(`timeoutMs must be a whole number from 1 to ${MAX_TIMER_MS}.`);
}
