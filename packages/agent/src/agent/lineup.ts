import { unknownName } from "@understudy/core/internal";
import { withoutProvider } from "../discovery/infer-model.ts";
import { CHAIN_VARIABLE } from "../overrides/harness-chain.ts";
import { overriddenChain } from "../registry/build-chain.ts";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import type { RuntimeTable } from "../registry/runtime-table.ts";
import type { Runtimes } from "../registry/runtimes.ts";
import type { AgentFile } from "./file/schema.ts";
import type { Warn } from "./file/tidy.ts";
import { listOf } from "./file/values.ts";

const DEFAULT_RUNTIME = "claude";

export interface Lineup {
  /** In the order that they are tried. */
  readonly kinds: readonly RuntimeKind[];
  /** Those that `[model] preferred` was written for. */
  readonly primaries: readonly RuntimeKind[];
  /** Those that keep a model of their own family from going to a primary. */
  readonly claimants: readonly RuntimeKind[];
  readonly fallbackModels: readonly string[];
}

/** Who the file says should answer. */
export function lineupOf(runtimes: Runtimes, { runtime = {}, model = {} }: AgentFile, warn: Warn): Lineup {
  const { table } = runtimes;
  function named(key: string, name: string, consequence: string): RuntimeKind | undefined {
    const kind = table.find(name);
    if (!kind) warn("runtime_unknown", `${unknownName(`[runtime] ${key}`, name, table.ids)} ${consequence}`);
    return kind;
  }
  const provider = named("provider", runtime.provider ?? DEFAULT_RUNTIME, `Using ${DEFAULT_RUNTIME}.`);
  const names = listOf(runtime.fallback).flatMap((one) => listOf(one.split(",").map((name) => name.trim())));
  const fallbacks = names.flatMap((name) => named("fallback", name, "It is left out.") ?? []);
  const fallbackModels = [...listOf(model.fallbacks), ...listOf(model.fallback)];
  const primaries = byApiMode(table, provider ?? table.get(DEFAULT_RUNTIME), model.api_mode, warn);
  // With no CLI in the way, a qualified model is enough to bring in its provider's API.
  const apis = (model.api_mode === "direct" ? fallbackModels : []).flatMap(
    (id) => table.apiOf(withoutProvider(table, id).provider) ?? [],
  );

  const override = overriddenChain(runtimes);
  if (override) warn("chain_overridden", `${CHAIN_VARIABLE} replaces its runtimes with ${override.join(", ")}.`);
  const kinds = override?.map((id) => table.get(id)) ?? [...primaries, ...apis, ...fallbacks];
  // The file was not written for the runtime that stands in for an unknown one, so its model may be anyone's.
  return { kinds: [...new Set(kinds)], primaries, claimants: provider ? kinds : table.all, fallbackModels };
}

function byApiMode(table: RuntimeTable, kind: RuntimeKind, mode: string | undefined, warn: Warn): RuntimeKind[] {
  if (mode === undefined || mode === "cli" || kind.type !== "cli") return [kind];
  const api = table.apiOf(kind.entry.provider);
  if (api) return mode === "direct" ? [api] : [kind, api];
  warn("config_key_ignored", `[model] api_mode is ignored: ${kind.id} has no HTTP API.`);
  return [kind];
}
