import { invalid } from "@understudy/core/internal";

/** A timer that is given more than this fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export function checkTimeout(timeoutMs: number): void {
  if (Number.isInteger(timeoutMs) && timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS) return;
  throw invalid(`timeoutMs must be a whole number from 1 to ${MAX_TIMEOUT_MS}.`);
}
