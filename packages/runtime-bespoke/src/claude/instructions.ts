import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const CLAUDE_FILES = ["CLAUDE.md", join(".claude", "CLAUDE.md")];
const MAX_FILE_BYTES = 2 ** 20;

/**
 * The repository's instructions that Claude Code 2.1.358 stops reading once it ignores settings files: those of the
 * folders from the Git root down to `cwd`, and `AGENTS.md` where a folder has no `CLAUDE.md`.
 */
export function unreadInstructions(cwd: string, onSkip: (path: string, reason: string) => void): string[] {
  const folders = foldersFromGitRoot(realpathSync(cwd));
  const root = join(folders[0] ?? cwd, sep);
  return folders.flatMap((folder, index) => {
    const present = (names: readonly string[]): string[] => names.map((name) => join(folder, name)).filter(isFile);
    const claudeFiles = present(CLAUDE_FILES);
    if (claudeFiles.length > 0 && index === folders.length - 1) return [];

    return (claudeFiles.length > 0 ? claudeFiles : present(["AGENTS.md"])).flatMap((path) => {
      // A link in a cloned repository must not send one of the host's files to the model.
      if (!realpathSync(path).startsWith(root)) onSkip(path, "it links to a file outside the repository");
      else if (statSync(path).size > MAX_FILE_BYTES) onSkip(path, "it is larger than 1 MiB");
      else return `Instructions from ${path}:\n\n${new TextDecoder().decode(readFileSync(path))}`;
      return [];
    });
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
