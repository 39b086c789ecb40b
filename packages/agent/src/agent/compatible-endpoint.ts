import type { AccountInfo } from "@understudy/accounts";
import { isSameEndpoint } from "@understudy/accounts/internal";
import { PRESET_IDS, type PresetId } from "@understudy/runtime-openai-compat";
import { ownerOf, withoutProvider } from "../discovery/infer-model.ts";
import type { RuntimeSettings } from "../registry/definition.ts";
import type { RuntimeTable } from "../registry/runtime-table.ts";

export interface Endpoint {
  readonly settings: RuntimeSettings;
  /** Set when no other account may be used. */
  readonly only?: readonly string[] | undefined;
}

/** An address of the user's own gets no vendor's key: only the accounts that name it as their `base_url`. */
export function endpointAt(baseUrl: string, accounts: readonly AccountInfo[]): Endpoint {
  const there = accounts.filter((one) => one.baseUrl && isSameEndpoint(one.baseUrl, baseUrl) && presetOf(one.provider));
  const preset = presetOf(there[0]?.provider);
  if (!preset) return { settings: { baseUrl } };
  return { settings: { baseUrl, preset }, only: there.map(({ id }) => id) };
}

/** With no address, the first model that names a service chooses it: by its qualifier, else by its family. */
export function endpointFor(table: RuntimeTable, models: readonly string[]): Endpoint {
  const presets = table.all.filter(({ type }) => type === "preset");
  for (const typed of models) {
    const { provider, model } = withoutProvider(table, typed);
    const preset = presetOf(provider ?? ownerOf(presets, model)?.entry.provider);
    if (preset) return { settings: { preset, model } };
  }
  return { settings: {} };
}

function presetOf(provider: string | undefined): PresetId | undefined {
  return PRESET_IDS.find((id) => id === provider);
}
