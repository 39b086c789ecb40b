import { readFile, stat } from "node:fs/promises";
import { invalid, messageOf } from "@understudy/core/internal";

/** A regular file's content, or `undefined` when there is none. Any other failure names the file. */
export async function readBytes(path: string, maxBytes: number): Promise<Buffer | undefined> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > maxBytes) throw new Error(`it is larger than the limit of ${maxBytes} bytes`);
    return await readFile(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw invalid(`${path} cannot be read: ${messageOf(error)}.`);
  }
}
