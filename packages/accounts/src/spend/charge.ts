import type { Attempt, Rates, Target } from "@understudy/core";
import { addUsage, costOf, hasUsage } from "@understudy/core/internal";
import { toNanos } from "./tally-record.ts";

/** For a model with no price and no known family. They are high on purpose: a budget that ends early is the lesser harm. */
const STAND_IN_RATES: Rates = { input: 15, output: 75, cacheRead: 1.5 };

/** What an attempt is charged, in nanodollars. */
export interface Charge {
  /** `undefined` when none of its cost is known. */
  readonly costNanos: number | undefined;
  /** For reported usage with no price, at the highest in the model's family. It is charged in full. */
  readonly assumedNanos?: number;
  /** For the rest, before any bound. `Infinity` when a model worked and there is nothing to judge by. */
  readonly estimateNanos: number;
}

export function chargeFor(attempt: Attempt, target: Target): Charge {
  const { outcome, costUsd, usage, estimate, error } = attempt;
  const costNanos = nanosOf(costUsd);
  // A local address that takes a credential may be a proxy to a paid service.
  const isFree = outcome === "skipped" || (target.local && target.fingerprint === undefined);
  const hasWorked = outcome === "succeeded" || hasUsage(usage) || estimate !== undefined || error?.partialText;
  if (costUsd === undefined && (isFree || !hasWorked)) return { costNanos: 0, estimateNanos: 0 };

  const uncountedNanos = estimate ? (nanosOf(estimate.costUsd) ?? atStandInRates(estimate)) : 0;
  if (costNanos !== undefined) return { costNanos, estimateNanos: uncountedNanos };
  const assumedNanos = nanosOf(attempt.assumedCostUsd);
  if (assumedNanos !== undefined) return { costNanos, assumedNanos, estimateNanos: uncountedNanos };
  if (!estimate && !hasUsage(usage)) return { costNanos, estimateNanos: Number.POSITIVE_INFINITY };
  return { costNanos, estimateNanos: atStandInRates(attempt) + uncountedNanos };
}

function atStandInRates({ usage }: Pick<Attempt, "usage">): number {
  const costUsd = costOf(addUsage({ inputTokens: 0, outputTokens: 0 }, usage), STAND_IN_RATES);
  return nanosOf(costUsd) ?? Number.POSITIVE_INFINITY;
}

function nanosOf(usd: number | undefined): number | undefined {
  return usd !== undefined && Number.isFinite(usd) && usd >= 0 ? toNanos(usd) : undefined;
}
