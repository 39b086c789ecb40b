import { chmodSync, mkdirSync, rmdirSync, unlinkSync } from "node:fs";
import type { Shadow } from "../git/shadow.ts";
import { forEachPaced } from "../pace.ts";
import { type GitPath, onDisk, parentsOf, statOf } from "../paths.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { PathChange } from "./compare.ts";

const OWNER_EXECUTES = 0o100;

/** Undoes `changes`, which lead from `before` to `after`, and touches no other file. */
export async function putBack(
  { git, root, prefix }: Shadow,
  before: Checkpoint,
  after: Checkpoint,
  changes: readonly PathChange[],
): Promise<void> {
  const created = changes.flatMap(({ path, change }) => (change === "created" ? [path] : []));
  const returning = changes.flatMap(({ path, change }) => (change === "created" ? [] : [path]));
  const wanted = new Set([...before.folders, ...returning.flatMap(parentsOf)]);
  const spare = [...new Set([...after.folders, ...created.flatMap(parentsOf)])].filter(
    (folder) => !wanted.has(folder) && folder.length > prefix.length,
  );

  await forEachPaced(created, undefined, (path) => unlinkSync(onDisk(root, path)));
  await forEachPaced(spare.sort().reverse(), undefined, (folder) => removeIfEmpty(onDisk(root, folder)));
  if (returning.length > 0) {
    await git(["checkout-index", "--force", "-z", "--stdin"], { index: before.index, paths: returning });
  }
  // Only when no change is left: a file that the agent's own ignore rules hid may stand in a folder's place until then.
  const folders = changes.length === 0 ? before.folders : new Set(returning.flatMap(parentsOf));
  await forEachPaced(folders, undefined, (folder) => mkdirSync(onDisk(root, folder), { recursive: true }));
  await forEachPaced([...returning, ...folders], undefined, (path) => restoreMode(root, path, before, after));
}

function removeIfEmpty(folder: Buffer): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!["ENOTEMPTY", "EEXIST", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** Git writes a file with the usual permissions, which would open a private one to every user. */
function restoreMode(root: string, path: GitPath, before: Checkpoint, after: Checkpoint): void {
  const stats = statOf(root, path);
  if (typeof stats !== "object" || stats.isSymbolicLink()) return;
  // Of a file that git had tracked unchanged, only the permissions that the agent left are known.
  const mode = before.modes.get(path) ?? after.modes.get(path) ?? stats.mode;
  const isSameKind = mode >> 12 === stats.mode >> 12 && (mode & OWNER_EXECUTES) === (stats.mode & OWNER_EXECUTES);
  if (!isSameKind) return;
  const restored = before.modes.has(path) ? mode : mode & stats.mode;
  if (restored !== stats.mode) chmodSync(onDisk(root, path), restored & 0o7777);
}
