import { join, resolve } from "node:path";
import { invalid, isRecord } from "@understudy/core/internal";
import { knownFields } from "./key-names.ts";
import { type Table, type TomlFile, textOf, withToml } from "./toml-file.ts";

export interface AccountFileOptions {
  /** The folder that holds `config.toml` and `.keyfile`. */
  readonly dir: string;
}

export const MAX_CONFIG_BYTES: number = 4 * 2 ** 20;

export function configPath(options: AccountFileOptions): string {
  if (typeof options?.dir !== "string" || options.dir === "") throw invalid("Give `dir`, the folder of config.toml.");
  return join(resolve(options.dir), "config.toml");
}

export function withConfig<T>(path: string, use: (config: TomlFile) => T): T {
  return withToml(path, MAX_CONFIG_BYTES, use);
}

export function accountTables(document: Table): readonly Table[] {
  const { accounts = [] } = knownFields(document, ["accounts"]);
  if (Array.isArray(accounts) && accounts.every(isRecord)) return accounts;
  throw invalid("Each account must start with [[accounts]], in double brackets.");
}

export function idOf(table: Table): string {
  const { id } = knownFields(table, ["id"]);
  return textOf(typeof id === "number" ? String(id) : id, "An account's id") ?? "unnamed";
}
