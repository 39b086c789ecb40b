import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

export const CONFIG_FILE = "config.toml";

/** The folder with `config.toml`, `state/` and `bin/`: the one given, else `UNDERSTUDY_HOME`, else `~/.understudy`. */
export function homeFolder(given: string | undefined): string {
  return resolve(expandHome(given?.trim() || process.env.UNDERSTUDY_HOME?.trim() || "~/.understudy"));
}

/** The home of an agent at `<home>/agents/<id>`. Many projects have an `agents` folder, so it must have a config. */
export function homeAround(agentDir: string): string | undefined {
  const agents = dirname(agentDir);
  const isHome = basename(agents).toLowerCase() === "agents" && existsSync(join(dirname(agents), CONFIG_FILE));
  return isHome ? dirname(agents) : undefined;
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=[\\/]|$)/, () => homedir());
}
