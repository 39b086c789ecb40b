import { AgentError } from "@understudy/core";
import { invalid } from "@understudy/core/internal";
import { parse, TomlError } from "smol-toml";
import { knownFields } from "./key-names.ts";
import { readBytes } from "./read-bytes.ts";

export type Table = Readonly<Record<string, unknown>>;

export interface TomlFile {
  /** As saved, with any byte order mark. Empty when there is no file. */
  readonly text: string;
  readonly document: Table;
}

export const MAX_TOML_BYTES: number = 4 * 2 ** 20;
const MAX_DEPTH = 64;
/** What a file with no top-level `format` has. */
const FORMAT = 1;
const SYNTAX_ADVICE = `Write each key once, as key = "text" (straight quotes; 'single' ones around a backslash), key = ["a", "b"] or key = true.`;

/** Reads a file and hands it to `use`. Whatever is wrong with its content is reported under its path. */
export async function withToml<T>(path: string, use: (file: TomlFile) => T | Promise<T>): Promise<T> {
  const bytes = await readBytes(path, MAX_TOML_BYTES);
  try {
    const text = decode(bytes);
    const document = parseToml(text);
    const { format } = knownFields(document, ["format"]);
    if (typeof format === "number" && format > FORMAT) {
      throw invalid(`It has format ${format}, from a newer Understudy. Upgrade to read it.`);
    }
    return await use({ text, document });
  } catch (error) {
    throw AgentError.is(error) ? invalid(`${path}: ${error.message}`) : error;
  }
}

export function parseToml(text: string): Table {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded", maxDepth: MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line: the rest quotes the file, which may hold a key.
    const [reason] = error.message.replace("Invalid TOML document: ", "").split("\n", 1);
    throw invalid(`line ${error.line}, column ${error.column}: ${reason}. ${SYNTAX_ADVICE}`);
  }
}

function decode(bytes: Buffer | undefined): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw invalid("This is not UTF-8 text. Save it as UTF-8.");
  }
}
