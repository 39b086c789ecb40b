import { readFileSync, statSync } from "node:fs";
import { invalid, messageOf } from "@understudy/core/internal";

/** A regular file's content, or `undefined` when there is none. Any other failure names the file. */
export function readBytes(path: string, maxBytes: number): Buffer | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > maxBytes) throw new Error(`it is larger than the limit of ${maxBytes} bytes`);
    return readFileSync(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw invalid(`${path} cannot be read: ${messageOf(error)}.`);
  }
}
