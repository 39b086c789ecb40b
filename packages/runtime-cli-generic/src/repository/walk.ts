import { readdir } from "node:fs/promises";
import { join } from "node:path";

export const MAX_WALKED_ENTRIES = 100_000;
const UNSEARCHED = new Set([".git", "node_modules"]);

export interface Walk {
  /** Each as its segments below the root, the shallowest first. */
  readonly paths: readonly (readonly string[])[];
  readonly isWhole: boolean;
}

/** What lies under `root`. It follows no link, and does not look inside `.git` or `node_modules`. */
export async function walk(root: string, depth: number = Infinity, signal?: AbortSignal): Promise<Walk> {
  const paths: string[][] = [];
  const folders: string[][] = [[]];
  for (const folder of folders) {
    signal?.throwIfAborted();
    if (paths.length > MAX_WALKED_ENTRIES) return { paths, isWhole: false };
    for (const entry of await readdir(join(root, ...folder), { withFileTypes: true }).catch(() => [])) {
      const path = [...folder, entry.name];
      paths.push(path);
      if (entry.isDirectory() && path.length < depth && !UNSEARCHED.has(entry.name)) folders.push(path);
    }
  }
  return { paths, isWhole: true };
}
