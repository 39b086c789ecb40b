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

const MAX_DEPTH = 64;
/** What a file with no top-level `format` has. */
const FORMAT = 1;
const SYNTAX_ADVICE = `Write each key once, as key = "text" (straight quotes; 'single' ones around a backslash), key = ["a", "b"] or key = true.`;

/** Reads a file and hands it to `use`. Whatever is wrong with its content is reported under its path. */
export function withToml<T>(path: string, maxBytes: number, use: (file: TomlFile) => T): T {
  const bytes = readBytes(path, maxBytes);
  function blameFile(error: unknown): never {
    throw AgentError.is(error) ? invalid(`${path}: ${error.message}`) : error;
  }
  try {
    const text = decode(bytes);
    const document = parseToml(text);
    const { format } = knownFields(document, ["format"]);
    if (typeof format === "number" && format > FORMAT) {
      throw invalid(`It has format ${format}, from a newer Understudy. Upgrade to read it.`);
    }
    const result = use({ text, document });
    return result instanceof Promise ? (result.catch(blameFile) as T) : result;
  } catch (error) {
    return blameFile(error);
  }
}

export function parseToml(saved: string): Table {
  const text = saved.replace(/^\uFEFF/, "");
  try {
    return parse(text, { integersAsBigInt: "asNeeded", maxDepth: MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line: the rest quotes the file, which may hold a key.
    const [reason] = error.message.replace("Invalid TOML document: ", "").split("\n", 1);
    throw invalid(`line ${error.line}, column ${error.column}: ${reason}. ${adviceOn(text, error)}`);
  }
}

/** A no-break space or a lone carriage return looks right in an editor, so it is named. */
function adviceOn(text: string, { line, column }: TomlError): string {
  const character = text.split(/\r?\n/, line)[line - 1]?.[column - 1] ?? " ";
  if (!/[^\S \t]|\p{Cf}/u.test(character)) return SYNTAX_ADVICE;
  const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return `The invisible character U+${code} is there. Replace it with a plain space or line end.`;
}

/** A key's text without its stray spaces, or `undefined` when it is absent or blank. `name` is for the error. */
export function textOf(value: unknown, name: string): string | undefined {
  if (value !== undefined && typeof value !== "string") throw invalid(`${name} must be text in quotes.`);
  return value?.trim() || undefined;
}

function decode(bytes: Buffer | undefined): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw invalid("This is not UTF-8 text. Save it as UTF-8.");
  }
}
