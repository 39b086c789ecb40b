import type { FileChange } from "../../contract/action.ts";
import { sleep } from "../run/timers.ts";

/** Each file's size and times by its relative path. No content is read, and no program is run in the folder. */
export interface FolderSnapshot {
  readonly files: ReadonlyMap<string, string>;
  /** The folders that were listed in full, with `""` for the root. */
  readonly listed: ReadonlySet<string>;
  readonly folders: ReadonlySet<string>;
  readonly isComplete: boolean;
}

/** Keeps a scan of a very large tree to a fraction of a second. Shallow files come first. */
const MAX_ENTRIES = 20_000;
const ENTRIES_PER_SLICE = 1000;
/** Tools churn these by the thousand. Their own times still show that something in them changed. */
const NOT_ENTERED = new Set([".git", "node_modules", ".venv", "__pycache__"]);

/** `undefined` where there is no file system. */
export async function snapshotFolder(root: string): Promise<FolderSnapshot | undefined> {
  // Asked of the host, not imported, so that this package still loads in a browser.
  const fs = globalThis.process?.getBuiltinModule?.("fs");
  if (!fs) return undefined;
  const files = new Map<string, string>();
  const listed = new Set<string>();
  const folders = new Set([""]);
  let entries = 0;

  for (const folder of folders) {
    // Synchronous calls in slices: several times faster than a promise per file, without holding up the host.
    for (const name of attempt(() => fs.readdirSync(`${root}/${folder}`)) ?? []) {
      if (++entries > MAX_ENTRIES) return { files, listed, folders, isComplete: false };
      if (entries % ENTRIES_PER_SLICE === 0) await sleep(0);
      const path = folder + name;
      const stats = attempt(() => fs.lstatSync(`${root}/${path}`));
      if (!stats) continue;
      if (stats.isDirectory() && !NOT_ENTERED.has(name)) folders.add(`${path}/`);
      // Even `git status` touches `.git`.
      else if (name !== ".git")
        files.set(stats.isDirectory() ? `${path}/` : path, `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`);
    }
    listed.add(folder);
  }
  return { files, listed, folders, isComplete: true };
}

/** An entry that vanishes or cannot be read is left out. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function changesBetween(before: FolderSnapshot, after: FolderSnapshot): FileChange[] {
  const changes: FileChange[] = [];
  for (const [path, stamp] of after.files) {
    const earlier = before.files.get(path);
    if (earlier === undefined && isKnownAbsent(before, path)) changes.push({ path, change: "created" });
    if (earlier !== undefined && earlier !== stamp) changes.push({ path, change: "modified" });
  }
  for (const path of before.files.keys()) {
    if (!after.files.has(path) && isKnownAbsent(after, path)) changes.push({ path, change: "deleted" });
  }
  return changes;
}

/** A scan that hit its limit proves a path absent only if it listed the nearest folder above it that it saw. */
function isKnownAbsent({ isComplete, folders, listed }: FolderSnapshot, path: string): boolean {
  if (isComplete) return true;
  let folder = path;
  do folder = folder.slice(0, folder.lastIndexOf("/", folder.length - 2) + 1);
  while (!folders.has(folder));
  return listed.has(folder);
}
