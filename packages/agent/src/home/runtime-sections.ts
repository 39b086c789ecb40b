import { configPath, knownFields, matchName, textOf, withConfig } from "@understudy/accounts/internal";
import type { Prices, Warning } from "@understudy/core";
import { didYouMean, invalid, isRecord, quote, unknownName } from "@understudy/core/internal";
import type { RuntimeSettings } from "../registry/definition.ts";
import { readPrices } from "./prices.ts";

const AUTH_MODES = ["api_key", "login"] as const;

/** The tables of config.toml that are settings of runtimes: each one's by its id, and the prices of all. The accounts package reads the rest. */
export function readRuntimeSections(
  dir: string,
  warn: (warning: Warning) => void,
): { readonly sections: Record<string, RuntimeSettings>; readonly prices: Prices | undefined } {
  const path = configPath({ dir });
  const fieldsOf = (table: object, names: string[]): Record<string, unknown> =>
    knownFields(table, names, (key) => {
      const hint = didYouMean(key, names);
      if (hint) warn({ code: "config_key_ignored", message: `${path}: ${quote(key)} is ignored.${hint}` });
    });
  const { auth, prices } = withConfig(path, ({ document }) => {
    const { antigravity = {}, prices } = fieldsOf(document, ["antigravity", "prices"]);
    if (!isRecord(antigravity)) throw invalid("antigravity must be a table, written [antigravity].");
    const typed = textOf(fieldsOf(antigravity, ["auth"]).auth, "[antigravity] auth");
    const mode = matchName(typed ?? "", AUTH_MODES);
    if (!mode && typed) throw invalid(unknownName("[antigravity] auth", typed, AUTH_MODES));
    return { auth: mode, prices: readPrices(prices) };
  });
  // A Gemini account must not move it off the sign-in that it is on, unless that was asked for.
  return { sections: { antigravity: auth === "api_key" ? { auth } : { auth, useAccounts: false } }, prices };
}
