import { existsSync } from "node:fs";
import { join } from "node:path";
import { type CatalogEntry, overrideEntry } from "@understudy/core/catalog";
import { type CliTurn, removeLeftover, tidyAfterLastRun } from "@understudy/runtime-cli-generic/internal";

const PROFILE = "permissions.understudy";
/** Its sandbox mounts an empty folder on each of these that is missing. */
const PLACEHOLDERS = [".agents", ".aws", ".codex", ".git"];

export interface Denials {
  readonly entry: CatalogEntry;
  readonly args: readonly string[];
}

/** The same level as a profile, which can also deny paths. Codex 0.177.3 ignores a profile once it is given `-s`. */
export function withDenials({ entry, access: { tools }, repository: { hidden, readOnly } }: CliTurn): Denials {
  const isWritable = tools === "workspace-write";
  const paths = [
    ...hidden.map((path) => [path, "deny"]),
    ...(isWritable ? readOnly.map((path) => [path, "read"]) : []),
  ];
  if (paths.length === 0 || (!isWritable && tools !== "read-only")) return { entry, args: [] };
  // JSON's strings are TOML's, but for DEL.
  const pairs = [[":slash_tmp", "read"], ...paths].map((pair) => pair.map((text) => JSON.stringify(text)).join("="));
  const settings = [
    'default_permissions="understudy"',
    `${PROFILE}.extends="${isWritable ? ":workspace" : ":read-only"}"`,
    `${PROFILE}.filesystem={${pairs.join(",").replaceAll("\x7f", "\\u007f")}}`,
  ];
  return {
    entry: overrideEntry(entry, { parts: { readOnly: null, workspaceWrite: null } }),
    args: settings.flatMap((setting) => ["-c", setting]),
  };
}

/** Codex removes its placeholders itself, unless it is ended during a command. */
export async function tidyPlaceholders(turn: CliTurn): Promise<void> {
  if (process.platform !== "linux" || turn.access.tools !== "workspace-write") return;
  const missing = PLACEHOLDERS.filter((name) => !existsSync(join(turn.cwd, name)));
  await tidyAfterLastRun(turn, (cwd) => {
    for (const name of missing)
      if (!removeLeftover(join(cwd, name), "folder")) removeLeftover(join(cwd, name), "empty file");
  });
}
