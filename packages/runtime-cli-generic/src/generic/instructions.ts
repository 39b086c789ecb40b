import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { messageOf } from "@understudy/core/internal";
import type { CliTurn } from "../flow/driver.ts";

const MAX_FILE_BYTES = 2 ** 20;

/** Picks a folder's instruction files. `existing` turns names into the paths of those that are files. */
export type ChooseFiles = (
  existing: (names: readonly string[]) => string[],
  folder: { readonly path: string; readonly isCwd: boolean },
) => string[];

/** The chosen files from the Git root down to `cwd`, for a CLI that reads none in a folder that it does not trust. */
export function repositoryInstructions({ cwd, warn }: Pick<CliTurn, "cwd" | "warn">, choose: ChooseFiles): string[] {
  const folders = foldersFromGitRoot(realpathSync(cwd));
  const root = join(folders[0] ?? cwd, sep);
  const paths = folders.flatMap((path, index) =>
    choose((names) => names.map((name) => join(path, name)).filter(isFile), {
      path,
      isCwd: index === folders.length - 1,
    }),
  );
  // One name is often a link to another.
  const files = new Map(paths.map((path) => [realpathSync.native(path), path]));
  return [...files].flatMap(([real, path]) => {
    try {
      // A link in a cloned repository must not send one of the host's files to the model.
      if (!real.startsWith(root)) throw new Error("it links to a file outside the repository");
      if (statSync(real).size > MAX_FILE_BYTES) throw new Error("it is larger than 1 MiB");
      return `Instructions from ${path}:\n\n${new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(real))}`;
    } catch (error) {
      warn("instructions_skipped", `${path} was not given to the model: ${messageOf(error)}.`);
      return [];
    }
  });
}

/** Outside a repository, only `cwd`. */
function foldersFromGitRoot(cwd: string): string[] {
  const folders: string[] = [];
  for (let folder = cwd; folder !== folders[0]; folder = dirname(folder)) {
    folders.unshift(folder);
    if (existsSync(join(folder, ".git"))) return folders;
  }
  return [cwd];
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
