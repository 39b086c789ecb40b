import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { configPath, expandHome } from "@understudy/accounts/internal";

/** The folder with `config.toml`, `state/` and `bin/`: the one given, else `UNDERSTUDY_HOME`, else `~/.understudy`. */
export function homeFolder(given: string | undefined): string {
  return resolve(expandHome(given?.trim() || process.env.UNDERSTUDY_HOME?.trim() || "~/.understudy"));
}

/** The home of an agent at `<home>/agents/<id>`. Many projects have an `agents` folder, so it must have a config. */
export function homeAround(agentDir: string): string | undefined {
  const agents = dirname(agentDir);
  const isHome = basename(agents).toLowerCase() === "agents" && existsSync(configPath({ dir: dirname(agents) }));
  return isHome ? dirname(agents) : undefined;
}
