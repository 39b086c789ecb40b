import type { Price, Prices } from "@understudy/core";
import { findModel } from "./find-model.ts";

export interface ModelOptions {
  /** Who serves the model, such as `anthropic` or `openrouter`. Default: its `provider/` qualifier, else its maker. */
  readonly provider?: string | undefined;
}

export interface PriceOptions extends ModelOptions {
  /** Your own prices, by `model` or `provider/model`, in any letter case. They outrank the bundled ones. */
  readonly overrides?: Prices | undefined;
}

/** What a model's tokens cost now, or `undefined` when that is unknown. Never uses the network. */
export async function priceOf(model: string, options: PriceOptions = {}): Promise<Price | undefined> {
  return overrideFor(model, options) ?? (await findModel(model, options.provider))?.price;
}

/** The size of a model's context window in tokens, or `undefined` when that is unknown. Never uses the network. */
export async function contextTokensOf(model: string, options: ModelOptions = {}): Promise<number | undefined> {
  return (await findModel(model, options.provider))?.contextTokens;
}

function overrideFor(model: string, { provider, overrides }: PriceOptions): Price | undefined {
  if (overrides === undefined) return undefined;
  const byName = new Map(Object.entries(overrides).map(([name, price]) => [name.trim().toLowerCase(), price]));
  const name = model.trim().toLowerCase();
  return (provider === undefined ? undefined : byName.get(`${provider.toLowerCase()}/${name}`)) ?? byName.get(name);
}
