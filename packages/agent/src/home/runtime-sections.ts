import type { Warning } from "@understudy/core";
import { isRecord, suggest } from "@understudy/core/internal";
import { invalid, quote, unknownName } from "../invalid.ts";
import { knownFields, matchName } from "../key-names.ts";
import { readToml } from "../read-toml.ts";
import type { RuntimeSettings } from "../registry/definition.ts";

const AUTH_MODES = ["api_key", "login"] as const;

/** The tables of config.toml that are settings of a runtime, by its id. The accounts package reads the rest. */
export async function readRuntimeSections(
  path: string,
  warn: (warning: Warning) => void,
): Promise<Record<string, RuntimeSettings>> {
  const fieldsOf = (table: object, names: string[]): Record<string, unknown> =>
    knownFields(table, names, (key) => {
      const near = suggest(key, names);
      if (near)
        warn({ code: "config_key_ignored", message: `${path}: ${quote(key)} is ignored. Did you mean "${near}"?` });
    });
  const auth = await readToml(path, (document) => {
    const { antigravity = {} } = fieldsOf(document, ["antigravity", "rotation"]);
    if (!isRecord(antigravity)) throw invalid("antigravity must be a table, written [antigravity].");
    const { auth: typed = "" } = fieldsOf(antigravity, ["auth"]);
    const mode = matchName(String(typed), AUTH_MODES);
    if (!mode && String(typed).trim()) throw invalid(unknownName("[antigravity] auth", String(typed), AUTH_MODES));
    return mode;
  });
  // A Gemini account must not move it off the sign-in that it is on, unless that was asked for.
  return { antigravity: auth === "api_key" ? { auth } : { auth, useAccounts: false } };
}
