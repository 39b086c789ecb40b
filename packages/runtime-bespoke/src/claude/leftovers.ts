import { existsSync } from "node:fs";
import { join } from "node:path";
import { PLACEHOLDER_FILES } from "@understudy/process/internal";
import { checkoutOf, removeLeftover, walk } from "@understudy/runtime-cli-generic/internal";

const STAGING = ".claude/.cc-writes";
const GUARDED = ["info", "objects/info", "objects/info/commit-graphs", "lfs", "lfs/tmp"];
/** Git reads each of these as absent while it is empty, except the lock, which stops `git config`. */
const GIT_FILES = ["config.lock", "config.worktree", "objects/info/alternates"];
const GIT_FOLDERS = [
  ...GUARDED.map((folder) => `${folder}/.claude-sandbox-noreplace`),
  ...["glab-cli", "NOTES_MERGE_WORKTREE", "remotes", "worktrees", "objects/info/commit-graphs", "lfs/tmp", "lfs"],
];

/** Claude Code 2.1.358 leaves an empty folder wherever its shell has been, and its placeholders too if it is killed. */
export async function removeLeftovers(cwd: string): Promise<void> {
  const { paths = [] } = existsSync(join(cwd, STAGING)) ? await walk(cwd) : {};
  const visited = paths
    .filter((path) => path.slice(-2).join("/") === STAGING)
    .map((path) => join(cwd, ...path.slice(0, -2)));
  for (const folder of new Set([cwd, ...visited])) {
    const removed = PLACEHOLDER_FILES.filter((name) => removeLeftover(join(folder, name), "mount point"));
    if (removeLeftover(join(folder, STAGING), "folder") || removed.length > 0)
      removeLeftover(join(folder, ".claude"), "folder");
  }
  if (visited.length === 0) return;
  const git = join(checkoutOf(cwd).folders[0] ?? cwd, ".git");
  for (const name of GIT_FILES) removeLeftover(join(git, name), name === "config.lock" ? "mount point" : "empty file");
  for (const name of GIT_FOLDERS) removeLeftover(join(git, name), "folder");
}
