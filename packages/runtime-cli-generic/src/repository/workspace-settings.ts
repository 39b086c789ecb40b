import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** Whether one of these paths is in `cwd` or a folder above it. What is in the home folder is the user's own. */
export function hasWorkspaceSettings(cwd: string, paths: readonly string[]): boolean {
  const holdsOne = (folder: string): boolean =>
    (folder !== homedir() && paths.some((path) => existsSync(join(folder, path)))) ||
    (dirname(folder) !== folder && holdsOne(dirname(folder)));
  return paths.length > 0 && holdsOne(realpathSync(cwd));
}
