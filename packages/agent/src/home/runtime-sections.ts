import { configPath, knownFields, matchName, textOf, withConfig } from "@understudy/accounts/internal";
import type { Warning } from "@understudy/core";
import { didYouMean, invalid, isRecord, quote, unknownName } from "@understudy/core/internal";
import type { RuntimeSettings } from "../registry/definition.ts";

const AUTH_MODES = ["api_key", "login"] as const;

/** The tables of config.toml that are settings of a runtime, by its id. The accounts package reads the rest. */
export function readRuntimeSections(dir: string, warn: (warning: Warning) => void): Record<string, RuntimeSettings> {
  const path = configPath({ dir });
  const fieldsOf = (table: object, names: string[]): Record<string, unknown> =>
    knownFields(table, names, (key) => {
      const hint = didYouMean(key, names);
      if (hint) warn({ code: "config_key_ignored", message: `${path}: ${quote(key)} is ignored.${hint}` });
    });
  const auth = withConfig(path, ({ document }) => {
    const { antigravity = {} } = fieldsOf(document, ["antigravity"]);
    if (!isRecord(antigravity)) throw invalid("antigravity must be a table, written [antigravity].");
    const typed = textOf(fieldsOf(antigravity, ["auth"]).auth, "[antigravity] auth");
    const mode = matchName(typed ?? "", AUTH_MODES);
    if (!mode && typed) throw invalid(unknownName("[antigravity] auth", typed, AUTH_MODES));
    return mode;
  });
  // A Gemini account must not move it off the sign-in that it is on, unless that was asked for.
  return { antigravity: auth === "api_key" ? { auth } : { auth, useAccounts: false } };
}
