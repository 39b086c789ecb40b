import type { AgentRuntime, ModelInfo, Prices, Target } from "@understudy/core";
import type { CatalogEntry } from "@understudy/core/catalog";
import { effortLevels } from "@understudy/core/effort";
import { compact, splitModelId, untilAborted } from "@understudy/core/internal";
import { findProvider } from "@understudy/core/provider-env";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import { cacheKey, type Discovery, type Finding } from "./cache.ts";
import type { ModelsOptions } from "./definition.ts";

export async function discoverModels(
  { runtimes, cache }: Discovery,
  kind: RuntimeKind,
  { live = true, refresh, signal }: ModelsOptions,
): Promise<ModelInfo[]> {
  signal?.throwIfAborted();
  const runtime = runtimes.pooled(kind);
  const targets = await runtime.describe();
  const [target] = targets;
  // A CLI can list its models while signed out; an API cannot.
  const canAsk = kind.type === "cli" ? runtimes.binaryOf(kind) : targets.some(({ unavailable }) => !unavailable);
  const asking =
    live && canAsk
      ? cache.recall(cacheKey("models", runtimes, kind, targets), {
          refresh,
          isWhole: (found) => Array.isArray(found) && found.every((model) => typeof model?.id === "string"),
          find: () => liveModels(runtime),
        })
      : Promise.resolve([]);
  const listed = await (signal ? untilAborted(asking, signal) : asking);
  const entry = runtimes.entryOf(kind);
  const models = listed.length > 0 ? listed : catalogModels(entry, target);
  const { prices } = runtimes.settingsOf(kind);
  return Promise.all(models.map((model) => withFacts(model, { ...kind, entry }, target, prices)));
}

/** Empty when there is no live list, for whatever reason: the catalog stands in, and `source` says so. */
async function liveModels(runtime: AgentRuntime): Promise<Finding<ModelInfo[]>> {
  const value = (await runtime.listModels().catch(() => [])).filter(({ source }) => source === "live");
  return { value, isComplete: value.length > 0 };
}

function catalogModels(entry: CatalogEntry, target: Target | undefined): ModelInfo[] {
  const ids = entry.models ?? [target?.model, target?.defaultModel].filter((id) => id !== undefined);
  return [...new Set(ids)].map((id) => {
    const qualifier = entry.qualifiedModels ? splitModelId(id).qualifier : undefined;
    const provider = qualifier === undefined ? target?.provider : (findProvider(qualifier)?.id ?? qualifier);
    return { id, runtime: entry.id, provider, source: "catalog" };
  });
}

async function withFacts(
  model: ModelInfo,
  { entry, type }: RuntimeKind,
  target: Target | undefined,
  overrides: Prices | undefined,
): Promise<ModelInfo> {
  const { contextTokensOf, priceOf } = await import("@understudy/pricing");
  // A CLI with no family of its own serves other vendors' models.
  const provider = type === "cli" && !entry.families ? undefined : model.provider;
  // A model on a server of your own may share a vendor's name for it, but not its price or its context size.
  const isOwnServer = target?.local === true && !findProvider(target.provider ?? "");
  const hasLevels = type === "cli" || type === "compatible";
  return compact({
    ...model,
    efforts: model.efforts ?? (hasLevels ? effortLevels(entry, model.id) : undefined),
    contextTokens: model.contextTokens ?? (isOwnServer ? undefined : await contextTokensOf(model.id, { provider })),
    price: overrides?.[model.id] ?? model.price ?? (isOwnServer ? undefined : await priceOf(model.id, { provider })),
  });
}
