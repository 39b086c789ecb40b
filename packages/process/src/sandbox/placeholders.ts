import { lstatSync } from "node:fs";

/** Claude Code's sandbox (2.1.358) keeps a command from creating these by mounting a file on each that is missing. */
export const PLACEHOLDER_FILES: readonly string[] = [
  ...[".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".profile", ".gitconfig", ".gitmodules", ".ripgreprc"],
  ...[".mcp.json", ".vscode", ".idea"],
  ...[
    ...["agents", "commands", "hooks", "output-styles", "routines", "skills", "workflows"],
    ...["launch.json", "loop.md", "scheduled_tasks.json", "settings.json", "settings.local.json"],
  ].map((name) => `.claude/${name}`),
];

/** Whether it is a mount point as bubblewrap makes one: empty, and writable by nobody. A checkout gives no such file. */
export function isMountPoint(path: string): boolean {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;
  } catch {
    return false;
  }
}
