import type { CatalogEntry } from "@understudy/core/catalog";
import { compact } from "@understudy/core/internal";
import { findProvider } from "@understudy/core/provider-env";
import type { ApiKeyHint, LoginPlan } from "./definition.ts";

const GENERAL_RISK =
  "A vendor may not allow its subscription to be used through another product, and some have suspended accounts over it. An API key is the supported way.";

/** `undefined` for a provider that is not known. */
export function apiKeyHint(provider: string): ApiKeyHint | undefined {
  const known = findProvider(provider);
  if (!known) return undefined;
  const { id, label, keyVariables, keyPrefixes: prefixes, consoleUrl } = known;
  return { provider: id, label, variable: keyVariables[0], prefixes, consoleUrl };
}

export function loginPlan(entry: CatalogEntry): LoginPlan {
  const { id, label = id, binary, terms, auth } = entry;
  const { flow = "none", args = [], subscription = false } = entry.login ?? {};
  const apiKey = apiKeyHint(entry.provider ?? id);
  const command = flow === "none" ? undefined : [binary, ...args].join(" ");
  const variable = apiKey?.variable ?? auth?.keySources?.[0] ?? auth?.keyVariable;
  const useKey = `${variable ? `Set ${variable}` : "Give it an API key"}${apiKey ? `; keys are at ${apiKey.consoleUrl}` : "."}`;
  const byHand: Partial<Record<typeof flow, string>> = {
    none: `${label} has no sign-in. ${useKey}`,
    terminal: `${label} signs in only through its own interface. Run \`${command}\` in a terminal on this machine.`,
  };
  return compact({
    runtime: id,
    flow,
    command,
    needsRiskAcceptance: subscription,
    notice: terms ?? (subscription ? GENERAL_RISK : undefined),
    apiKey,
    instructions: byHand[flow],
  });
}
