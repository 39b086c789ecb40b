import { join, resolve } from "node:path";
import { AgentError } from "@understudy/core";
import { isRecord, messageOf } from "@understudy/core/internal";
import { parse, TomlError } from "smol-toml";
import { invalid, quoted } from "../invalid.ts";
import { nameKey } from "../pool/account.ts";
import { readBytes } from "./read-bytes.ts";

export interface AccountFileOptions {
  /** The folder that holds `config.toml` and `.keyfile`. */
  readonly dir: string;
}

export type Table = Readonly<Record<string, unknown>>;

export interface ConfigFile {
  /** As saved, with any byte order mark. Empty when there is no file. */
  readonly text: string;
  readonly document: Table;
}

export const MAX_CONFIG_BYTES: number = 4 * 1024 * 1024;

export function configPath(options: AccountFileOptions): string {
  if (typeof options?.dir !== "string" || options.dir === "") throw invalid("Give `dir`, the folder of config.toml.");
  return join(resolve(options.dir), "config.toml");
}

/** Reads the file and hands it to `use`. Whatever is wrong with its content is reported under its path. */
export async function withConfig<T>(path: string, use: (config: ConfigFile) => Promise<T>): Promise<T> {
  const bytes = await readBytes(path, MAX_CONFIG_BYTES);
  try {
    const text = decode(bytes);
    return await use({ text, document: parseToml(text) });
  } catch (error) {
    throw AgentError.is(error) ? invalid(`${path}: ${error.message}`) : error;
  }
}

function decode(bytes: Buffer | undefined): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw invalid("This is not UTF-8 text. Save it as UTF-8.");
  }
}

export function parseToml(text: string): Table {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The rest of the parser's message quotes the lines around the fault, which may hold a key.
    const reason = messageOf(error).split("\n", 1)[0];
    throw invalid(
      error instanceof TomlError ? `${reason} (line ${error.line}, column ${error.column}).` : `${reason}.`,
    );
  }
}

/** How the table spells `key`, which may be typed in any letter case and with hyphens. */
export function spellingOf(table: Table, key: string): string | undefined {
  const [first, second] = Object.keys(table).filter((name) => plainKey(name) === key);
  if (first === undefined || second === undefined) return first;
  throw invalid(`${quoted(first)} and ${quoted(second)} are the same key. Remove one.`);
}

export function plainKey(name: string): string {
  return nameKey(name).replaceAll("-", "_");
}

export function valueAt(table: Table, key: string): unknown {
  const name = spellingOf(table, key);
  return name === undefined ? undefined : table[name];
}

export function tableAt(document: Table, key: string): Table {
  const table = valueAt(document, key) ?? {};
  if (!isRecord(table)) throw invalid(`${key} must be a table, written [${key}].`);
  return table;
}

export function accountTables(document: Table): readonly Table[] {
  const tables = valueAt(document, "accounts") ?? [];
  if (Array.isArray(tables) && tables.every(isRecord)) return tables;
  throw invalid("Each account must start with [[accounts]], in double brackets.");
}

export function idOf(table: Table): string {
  return String(valueAt(table, "id") ?? "").trim() || "unnamed";
}
