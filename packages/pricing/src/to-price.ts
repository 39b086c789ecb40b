import type { ModelPrice } from "@pydantic/genai-prices";
import type { Price, Rates } from "@understudy/core";

const FIELDS = {
  input: "input_mtok",
  output: "output_mtok",
  cacheRead: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
} as const;

/** The table has tiers for each rate; a `Price` has rates for each tier. A model not priced by token has no price. */
export function toPrice(listed: ModelPrice): Price | undefined {
  if (listed.input_mtok === undefined || listed.output_mtok === undefined) return undefined;
  const starts = Object.values(FIELDS).flatMap((field) => {
    const rate = listed[field];
    return typeof rate === "object" ? rate.tiers.map((tier) => tier.start) : [];
  });
  const tiers = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((start) => ({ aboveInputTokens: start, ...ratesAt(listed, start + 1) }));
  return { ...ratesAt(listed, 0), ...(tiers.length > 0 && { tiers }) };
}

function ratesAt(listed: ModelPrice, inputTokens: number): Rates {
  const rates = Object.entries(FIELDS).flatMap(([name, field]) => {
    const rate = listed[field];
    if (typeof rate !== "object") return rate === undefined ? [] : [[name, rate]];
    return [[name, rate.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? rate.base]];
  });
  return Object.fromEntries(rates);
}
