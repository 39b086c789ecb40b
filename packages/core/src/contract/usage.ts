/** Token counts. A count that the vendor did not report is `undefined`, never 0. */
export interface Usage {
  /** Includes cached tokens. */
  readonly inputTokens?: number;
  /** Includes reasoning tokens. */
  readonly outputTokens?: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  readonly reasoningTokens?: number;
}

/** What was used and what it cost. */
export interface Spend {
  readonly usage: Usage;
  /** `undefined` when the price is unknown. */
  readonly costUsd?: number;
}

/** US dollars per million tokens. Cache rates default to the input rate. */
export interface Rates {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

export interface Price extends Rates {
  /** Rates for a request whose input is larger than `aboveInputTokens`. */
  readonly tiers?: readonly (Rates & { readonly aboveInputTokens: number })[];
}

/** Your own prices, by model id. They outrank the bundled ones and a CLI's estimate. */
export type Prices = Readonly<Record<string, Price>>;

export const USAGE_FIELDS: readonly (keyof Usage)[] = [
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "reasoningTokens",
];

export function addUsage(first: Usage, second: Usage): Usage {
  const sum: { -readonly [Field in keyof Usage]: number } = {};
  for (const field of USAGE_FIELDS) {
    if (first[field] !== undefined || second[field] !== undefined) {
      sum[field] = (first[field] ?? 0) + (second[field] ?? 0);
    }
  }
  return sum;
}

/** What `total` has gained since `earlier`; never negative. */
export function usageSince(total: Usage, earlier: Usage): Usage {
  const gain: { -readonly [Field in keyof Usage]: number } = {};
  for (const field of USAGE_FIELDS) {
    const count = total[field];
    if (count !== undefined) gain[field] = Math.max(0, count - (earlier[field] ?? 0));
  }
  return gain;
}

export function hasUsage(usage: Usage): boolean {
  return USAGE_FIELDS.some((field) => usage[field] !== undefined);
}

/** The cost of one model request in US dollars, or `undefined` when its input or output count is unknown. */
export function costOf(usage: Usage, price: Price): number | undefined {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  if (inputTokens === undefined || outputTokens === undefined) return undefined;
  const rates =
    price.tiers
      ?.filter((tier) => inputTokens > tier.aboveInputTokens)
      .sort((a, b) => b.aboveInputTokens - a.aboveInputTokens)[0] ?? price;
  const uncached = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  const perMillion =
    uncached * rates.input +
    cacheReadTokens * (rates.cacheRead ?? rates.input) +
    cacheWriteTokens * (rates.cacheWrite ?? rates.input) +
    outputTokens * rates.output;
  return perMillion / 1e6;
}
