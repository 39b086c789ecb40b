import type { AgentRuntime, ModelInfo, ModelTable, Target } from "@understudy/core";
import { findRuntime } from "@understudy/core/catalog";
import { effortLevels } from "@understudy/core/effort";
import { compact, splitModelId, untilAborted } from "@understudy/core/internal";
import { findProvider } from "@understudy/core/provider-env";
import type { RuntimeSettings } from "../registry/definition.ts";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import { cacheKey, type Discovery, type Finding } from "./cache.ts";
import type { ModelsOptions } from "./definition.ts";

/** These CLIs have names of their own for their vendor's models. */
const HAVE_OWN_NAMES = ["antigravity", "vibe"];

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
  const settings = runtimes.withModelData(runtimes.settingsOf(kind));
  const models = listed.length > 0 ? listed : await catalogModels({ ...kind, entry }, target, settings.modelTable);
  // Claude Code lists its own choice as `default`.
  const chosen = [target?.model, "default", target?.defaultModel, ...(entry.models ?? [])];
  const first = chosen.map((id) => models.find((model) => model.id === id)).find(Boolean) ?? models[0];
  const marked = models.map((model) => (model === first ? { ...model, isDefault: true } : model));
  return Promise.all(marked.map((model) => withFacts(model, { ...kind, entry }, target, settings)));
}

/** Empty when there is no live list, for whatever reason: the catalog stands in, and `source` says so. */
async function liveModels(runtime: AgentRuntime): Promise<Finding<ModelInfo[]>> {
  const value = (await runtime.listModels().catch(() => [])).filter(({ source }) => source === "live");
  return { value, isComplete: value.length > 0 };
}

async function catalogModels(
  kind: RuntimeKind,
  target: Target | undefined,
  table: ModelTable | undefined,
): Promise<ModelInfo[]> {
  const { entry } = kind;
  const own = [...(entry.models ?? [target?.defaultModel]), target?.model].filter((id) => id !== undefined);
  const ids = [...own, ...(await idsInTable(kind, target, table))];
  return [...new Set(ids)].map((id) => {
    const qualifier = entry.qualifiedModels ? splitModelId(id).qualifier : undefined;
    const provider = qualifier === undefined ? target?.provider : (findProvider(qualifier)?.id ?? qualifier);
    return { id, runtime: entry.id, provider, source: "catalog" };
  });
}

/** The models of the runtime's provider that it can be given. */
async function idsInTable(
  { id, entry, type }: RuntimeKind,
  target: Target | undefined,
  table: ModelTable | undefined,
): Promise<string[]> {
  const provider = type === "cli" ? entry.provider : target?.provider;
  const isListedByUser = String(entry.models) !== String(findRuntime(id)?.models);
  if (provider === undefined || (entry.models && isListedByUser) || HAVE_OWN_NAMES.includes(id)) return [];
  const ids = await (await import("@understudy/pricing")).modelsOf(provider, { table });
  if (type !== "cli") return ids;
  if (entry.qualifiedModels) return ids.map((model) => `${provider}/${model}`);
  return ids.filter((model) => entry.families?.some((family) => model.toLowerCase().startsWith(family)) ?? true);
}

async function withFacts(
  model: ModelInfo,
  { entry, type }: RuntimeKind,
  target: Target | undefined,
  { prices, modelTable: table }: RuntimeSettings,
): Promise<ModelInfo> {
  const { factsOf } = await import("@understudy/pricing");
  // A CLI with no family of its own serves other vendors' models.
  const provider = type === "cli" && !entry.families ? undefined : model.provider;
  // A model on a server of your own may share a vendor's name for it, but not its price or its context size.
  const isOwnServer = target?.local === true && !findProvider(target.provider ?? "");
  const hasLevels = type === "cli" || type === "compatible";
  const facts = isOwnServer ? undefined : await factsOf(model.id, { provider, table });
  const override = Object.entries(prices ?? {}).find(([id]) => id.toLowerCase() === model.id.toLowerCase())?.[1];
  return compact({
    ...facts,
    ...compact(model),
    efforts:
      model.efforts ?? (hasLevels && facts?.efforts?.length !== 0 ? effortLevels(entry, model.id) : facts?.efforts),
    price: override ?? model.price ?? facts?.price,
  });
}
