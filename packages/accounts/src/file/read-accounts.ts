import type { Warning } from "@understudy/core";
import { compact } from "@understudy/core/internal";
import { invalid, quoted } from "../invalid.ts";
import { type Account, nameKey } from "../pool/account.ts";
import type { Strategy } from "../rotation/strategy.ts";
import { KEY_FIELDS, readAccountTable, type TableContext } from "./account-table.ts";
import {
  type AccountFileOptions,
  accountTables,
  configPath,
  idOf,
  plainKey,
  type Table,
  tableAt,
  valueAt,
  withConfig,
} from "./config-file.ts";
import { keyPathBeside } from "./key-file.ts";
import { type Environment, secretReader } from "./secrets.ts";

export interface ReadAccountsOptions extends AccountFileOptions {
  /** Where `secret://env/NAME` is looked up. Default `process.env`. */
  readonly env?: Environment | undefined;
}

export interface StoredAccounts {
  /** With their secrets in the clear: for `accountPool`, not for display. */
  readonly accounts: Account[];
  readonly strategy?: Strategy;
  /** For `rotate`: the cooldown after a limit that names no reset time. */
  readonly cooldownMs?: number;
  /** Each account that was left out and each key that was ignored, with the reason. */
  readonly warnings: Warning[];
}

const STRATEGY_NAMES: ReadonlyMap<string, Strategy> = new Map([
  ["priority", "priority"],
  ["failover", "priority"],
  ["round_robin", "round-robin"],
  ["least_cost", "least-cost"],
]);

/**
 * The accounts and rotation settings in `dir`'s config.toml; none when there is no file. An account whose secret cannot
 * be had is left out with a warning. Anything else that is wrong rejects with `invalid_request`, naming file and account.
 */
export async function readAccounts(options: ReadAccountsOptions): Promise<StoredAccounts> {
  const path = configPath(options);
  const warnings: Warning[] = [];
  const context: TableContext = {
    readSecret: secretReader(keyPathBeside(path), options.env ?? process.env),
    warn: (code, message) => warnings.push({ code, message: `${path}: ${message}` }),
  };
  return withConfig(path, async ({ document }) => {
    if (valueAt(document, "account") !== undefined) {
      context.warn("config_key_ignored", '"account" is ignored. Did you mean [[accounts]]?');
    }
    const tables = accountTables(document);
    const accounts: Account[] = [];
    const ids = new Set<string>();
    for (const table of tables.length > 0 ? tables : legacyTables(document)) {
      const id = idOf(table);
      if (ids.has(nameKey(id))) throw invalid(`Two accounts have the id ${quoted(id)}. Give each its own.`);
      ids.add(nameKey(id));
      const account = await readAccountTable(table, context);
      if (account !== undefined) accounts.push(account);
    }
    return compact({ accounts, ...readRotation(tableAt(document, "rotation"), context), warnings });
  });
}

/** Before `[[accounts]]`, the one Anthropic key was in `[api]`. */
function legacyTables(document: Table): Table[] {
  const keys = Object.entries(tableAt(document, "api")).filter(
    ([key, value]) => KEY_FIELDS.includes(plainKey(key)) && value !== "",
  );
  return keys.length === 0 ? [] : [{ id: "api", ...Object.fromEntries(keys) }];
}

function readRotation(table: Table, { warn }: TableContext): Pick<StoredAccounts, "strategy" | "cooldownMs"> {
  const name = valueAt(table, "strategy");
  const strategy = STRATEGY_NAMES.get(plainKey(String(name)));
  if (name !== undefined && strategy === undefined) {
    warn(
      "config_key_ignored",
      `[rotation] strategy ${quoted(String(name))} is not priority, round_robin or least_cost. Using priority.`,
    );
  }
  const seconds = valueAt(table, "cooldown_after_rate_limit_seconds");
  if (seconds === undefined) return { strategy };
  if (typeof seconds === "number" && Number.isFinite(seconds) && seconds >= 0)
    return { strategy, cooldownMs: seconds * 1000 };
  throw invalid("[rotation] cooldown_after_rate_limit_seconds must be a number without quotes, 0 or more.");
}
