import type { MatchLogic, PriceCalculation } from "@pydantic/genai-prices";
import type { Price } from "@understudy/core";
import { isReleaseOf, readingsOf } from "./model-names.ts";
import { toPrice } from "./to-price.ts";

export interface DatedFacts {
  readonly price: Price | undefined;
  readonly contextTokens: number | undefined;
}

const TABLE_PROVIDER_IDS: ReadonlyMap<string, string> = new Map([
  ["gemini", "google"],
  ["xai", "x-ai"],
  ["moonshot", "moonshotai"],
  ["github", "github-copilot"],
]);

const MAX_CACHED = 1000;
/** Some prices change with the date or the time of day, always on a minute. */
const CACHE_MS = 60_000;

const cache = new Map<string, Promise<DatedFacts | undefined>>();
let cachedPeriod = 0;

/** What genai-prices says of a model at this minute. */
export function findDated(model: string, provider: string | undefined): Promise<DatedFacts | undefined> {
  const period = Math.floor(Date.now() / CACHE_MS);
  if (period !== cachedPeriod || cache.size >= MAX_CACHED) cache.clear();
  cachedPeriod = period;
  const key = `${provider ?? ""}\n${model}`;
  const facts = cache.get(key) ?? lookUp(model, provider);
  cache.set(key, facts);
  return facts;
}

async function lookUp(model: string, provider: string | undefined): Promise<DatedFacts | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  for (const [name, servedBy] of readingsOf(model, provider)) {
    const providerId = servedBy && (TABLE_PROVIDER_IDS.get(servedBy) ?? servedBy);
    const found = calcPrice({}, name, { providerId });
    // The table also matches providers loosely: "my-openai-proxy" would be OpenAI.
    if (found === null || (providerId !== undefined && found.provider.id !== providerId)) continue;
    if (isSameModel(name, found))
      return { price: toPrice(found.model_price), contextTokens: found.model.context_window };
  }
  return undefined;
}

/** The table matches by prefix and substring, which would price "claude-opus-4-12" as "claude-opus-4-1". */
function isSameModel(name: string, { model }: PriceCalculation): boolean {
  function accepts(rule: MatchLogic): boolean {
    if ("or" in rule) return rule.or.some(accepts);
    if ("and" in rule) return rule.and.every(accepts);
    if ("regex" in rule) return new RegExp(rule.regex).test(name);
    return isReleaseOf(name, (Object.values(rule)[0] as string).toLowerCase());
  }
  return accepts({ or: [{ equals: model.id }, model.match] });
}
