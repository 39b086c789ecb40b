import type { MatchLogic, PriceCalculation } from "@pydantic/genai-prices";
import type { Price } from "@understudy/core";
import { findProvider } from "@understudy/core/provider-env";
import { toPrice } from "./to-price.ts";

export interface ModelFacts {
  readonly price: Price | undefined;
  readonly contextTokens: number | undefined;
}

const TABLE_PROVIDER_IDS: ReadonlyMap<string, string> = new Map([
  ["gemini", "google"],
  ["xai", "x-ai"],
  ["moonshot", "moonshotai"],
  ["github", "github-copilot"],
]);

/** What may follow a model's name without making it another model: a date, a revision or a release stage. */
const RELEASE_SUFFIX = /^(?:[-@](?:\d{2,8}|latest|preview|exp))*$/;
const MAX_NAME_LENGTH = 256;
const MAX_CACHED = 1000;
/** Some prices change with the date or the time of day, always on a minute. */
const CACHE_MS = 60_000;

const cache = new Map<string, Promise<ModelFacts | undefined>>();
let cachedPeriod = 0;

export function findModel(model: string, provider: string | undefined): Promise<ModelFacts | undefined> {
  if (model.length > MAX_NAME_LENGTH) return Promise.resolve(undefined);
  const period = Math.floor(Date.now() / CACHE_MS);
  if (period !== cachedPeriod || cache.size >= MAX_CACHED) cache.clear();
  cachedPeriod = period;
  const key = `${provider ?? ""}\n${model}`;
  const facts = cache.get(key) ?? lookUp(model.trim().toLowerCase(), provider);
  cache.set(key, facts);
  return facts;
}

async function lookUp(model: string, provider: string | undefined): Promise<ModelFacts | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  for (const [name, providerId] of readingsOf(model, provider === undefined ? undefined : tableIdOf(provider))) {
    const found = calcPrice({}, name, { providerId });
    // The table also matches providers loosely: "my-openai-proxy" would be OpenAI.
    if (found === null || (providerId !== undefined && found.provider.id !== providerId)) continue;
    if (isSameModel(name, found))
      return { price: toPrice(found.model_price), contextTokens: found.model.context_window };
  }
  return undefined;
}

/** A slash is part of some providers' ids (OpenRouter's), and elsewhere a qualifier. */
function readingsOf(model: string, providerId: string | undefined): [name: string, providerId: string | undefined][] {
  const slash = model.indexOf("/");
  if (slash < 0) return [[model, providerId]];
  const qualified: [string, string] = [model.slice(slash + 1), tableIdOf(model.slice(0, slash))];
  if (providerId === undefined) return [qualified];
  return providerId === qualified[1] ? [[model, providerId], qualified] : [[model, providerId]];
}

function tableIdOf(provider: string): string {
  const id = findProvider(provider)?.id ?? provider.trim().toLowerCase();
  return TABLE_PROVIDER_IDS.get(id) ?? id;
}

/** The table matches by prefix and substring, which would price "claude-opus-4-12" as "claude-opus-4-1". */
function isSameModel(name: string, { model }: PriceCalculation): boolean {
  function accepts(rule: MatchLogic): boolean {
    if ("or" in rule) return rule.or.some(accepts);
    if ("and" in rule) return rule.and.every(accepts);
    if ("regex" in rule) return new RegExp(rule.regex).test(name);
    const stem = (Object.values(rule)[0] as string).toLowerCase();
    return name.startsWith(stem) && RELEASE_SUFFIX.test(name.slice(stem.length));
  }
  return accepts({ or: [{ equals: model.id }, model.match] });
}
