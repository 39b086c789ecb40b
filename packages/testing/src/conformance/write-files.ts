import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Writes text, or anything else as JSON, by path under `folder`. */
export async function writeFiles(folder: string, files: Readonly<Record<string, unknown>>): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}
