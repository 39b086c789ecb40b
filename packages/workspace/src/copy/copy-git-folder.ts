import { basename, dirname, isAbsolute, join } from "node:path";
import type { Binary } from "@understudy/process/internal";
import type { Place } from "../git/locate.ts";
import { gitIn } from "../git/run-git.ts";
import { readSettings } from "../git/shadow.ts";
import { copyTree, type TreeCopy } from "./copy-tree.ts";

/** They would lead git from the copy back to the user's own files. */
const WAYS_BACK: ReadonlySet<string> = new Set(["worktrees", "commondir", "gitdir", "config.worktree"]);
/** Of a linked work tree's common folder. The rest there belongs to the main work tree. */
const SHARED: ReadonlySet<string> = new Set([
  "config",
  "hooks",
  "info",
  "lfs",
  "objects",
  "packed-refs",
  "refs",
  "reftable",
  "shallow",
]);
const NO_SUCH_SETTING = 5;

/** Gives the copy the user's history, branch and staged work, so that the agent's git commands work and stay there. */
export async function copyGitFolder(binary: Binary, { repository }: Place, copy: TreeCopy): Promise<void> {
  if (!repository) return;
  const { gitFolder, commonFolder } = repository;
  const target = join(copy.target, ".git");
  const copyFrom = (folder: string, isWanted: (name: string) => boolean): Promise<void> =>
    copyTree(folder, target, {
      ...copy,
      // A lock belongs to a command that is running in the original.
      excludes: (path) => path.endsWith(".lock") || (dirname(path) === folder && !isWanted(basename(path))),
    });
  if (commonFolder !== gitFolder) await copyFrom(commonFolder, (name) => SHARED.has(name));
  await copyFrom(gitFolder, (name) => !WAYS_BACK.has(name));

  const git = gitIn(binary, dirname(copy.target), {});
  for (const name of ["core.worktree", "core.bare"]) {
    await git(["config", "--file", join(target, "config"), "--unset-all", name], { answers: [NO_SUCH_SETTING] });
  }
}

/** A `.git` file that names its repository by an absolute path, so that git in the copy would change the original. */
export function isLinkedWorkTree(path: string): boolean {
  return basename(path) === ".git" && isAbsolute(readSettings([path]).replace(/^gitdir: /, ""));
}
