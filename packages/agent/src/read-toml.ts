import { readFile, stat } from "node:fs/promises";
import { AgentError } from "@understudy/core";
import { messageOf } from "@understudy/core/internal";
import { parse, TomlError } from "smol-toml";
import { invalid } from "./invalid.ts";

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_DEPTH = 64;

/** Hands a TOML file to `interpret`, and reports any fault under the file's path. `undefined` when there is no file. */
export async function readToml<T>(path: string, interpret: (document: object) => T): Promise<T | undefined> {
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_FILE_BYTES) throw invalid("It must be a regular file of at most 4 MiB.");
    return interpret(
      parse(new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)), { maxDepth: MAX_DEPTH }),
    );
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw invalid(`${path}: ${problemOf(error)}`);
  }
}

function problemOf(error: unknown): string {
  if (AgentError.is(error)) return error.message;
  if ((error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA") return "Save it as UTF-8.";
  if (!(error instanceof TomlError)) return messageOf(error);
  // Only the first line: the rest quotes the file, which may hold a key.
  const [reason] = error.message.replace("Invalid TOML document: ", "").split("\n");
  return `line ${error.line}, column ${error.column}: ${reason}. Write each key once, as key = "text" (straight quotes; 'single' ones around a backslash), key = ["a", "b"] or key = true.`;
}
