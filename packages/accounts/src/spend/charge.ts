import type { Attempt, ErrorKind, Target } from "@understudy/core";
import { hasUsage } from "@understudy/core/internal";
import { toNanos } from "./tally-record.ts";

/** With one of these and no sign of work, the provider never took the request. */
const TURNED_AWAY: ReadonlySet<ErrorKind | undefined> = new Set<ErrorKind>([
  "rate_limited",
  "quota_exhausted",
  "billing",
  "auth",
  "overloaded",
  "network",
  "context_overflow",
  "model_not_found",
  "invalid_request",
  "unsupported",
  "unavailable",
]);

/** What an attempt cost in nanodollars, or `undefined` when that is unknown. */
export function costNanosOf(attempt: Attempt, target: Target): number | undefined {
  const { outcome, costUsd, usage, error } = attempt;
  if (costUsd !== undefined) return Number.isFinite(costUsd) && costUsd >= 0 ? toNanos(costUsd) : undefined;
  // A local address that takes a credential may be a proxy to a paid service.
  if (outcome === "skipped" || (target.local && target.fingerprint === undefined)) return 0;
  const hasWorked = hasUsage(usage) || error?.sideEffects || error?.partialText;
  return TURNED_AWAY.has(error?.kind) && !hasWorked ? 0 : undefined;
}
