import { randomUUID } from "node:crypto";
import { realpath, rename, rm, writeFile } from "node:fs/promises";

/**
 * Replaces a file, or the one that it links to, atomically and for its owner only.
 * Not write-file-atomic: version 7 ignores a short write, so a nearly full disk leaves half of the file.
 */
export async function writePrivate(path: string, content: string | Buffer): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const staged = `${target}.${randomUUID()}.tmp`;
  try {
    await writeFile(staged, content, { mode: 0o600, flag: "wx", flush: true });
    await rename(staged, target);
  } finally {
    await rm(staged, { force: true });
  }
}
