import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Fields, recordOf } from "@understudy/core/internal";

/** A trusted folder's own programs, which `agy` starts. */
const FOLDER_PROGRAMS = ["hooks.json", "mcp_config.json", "plugins"];

const HARMLESS_RULE = /^(?:read_file|read_url|mcp)\(/;

/** What would let a run write outside `cwd` when only Antigravity's own refusals confine it. */
export function widerGrant(settings: Fields, cwd: string): string | undefined {
  const { allow } = recordOf(settings.permissions);
  const rule = Array.isArray(allow) ? allow.find((item) => !HARMLESS_RULE.test(String(item))) : undefined;
  if (rule !== undefined) return `its settings allow ${JSON.stringify(rule)}`;
  if (
    settings.toolPermission !== undefined &&
    !["request-review", "strict"].includes(String(settings.toolPermission))
  ) {
    return "its settings approve tools through toolPermission";
  }
  if (settings.allowNonWorkspaceAccess) return "its settings have allowNonWorkspaceAccess";
  const program = folderProgram(cwd);
  return program && `it would start what ${program} names`;
}

/** It may look as far up as the Git root. */
function folderProgram(folder: string): string | undefined {
  const found = FOLDER_PROGRAMS.map((name) => join(folder, ".agents", name)).find((path) => existsSync(path));
  const isTop = dirname(folder) === folder || existsSync(join(folder, ".git"));
  return found ?? (isTop ? undefined : folderProgram(dirname(folder)));
}
