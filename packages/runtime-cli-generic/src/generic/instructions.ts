import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { isOutside } from "../flow/prompt.ts";
import { readText } from "./side-files.ts";

/**
 * The repository's instruction files from its root down to `cwd`, for a CLI that stops reading them when it is told to
 * ignore the workspace's settings. `undefined` when there are none.
 */
export function repositoryInstructions(cwd: string, names: readonly string[]): string | undefined {
  const folders = projectFolders(realpathSync(cwd));
  const files = folders
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .filter(existsSync)
    .map((file) => realpathSync(file))
    // A link in a repository must not pull in a file from elsewhere.
    .filter((file) => !isOutside(folders[0] ?? cwd, file));
  return [...new Set(files)].map((file) => `Instructions from ${file}:\n${readText(file)}\n`).join("\n") || undefined;
}

/** Just `cwd` when it is in no repository. */
function projectFolders(cwd: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [cwd];
    folders.unshift(dirname(folder));
  }
  return folders;
}
