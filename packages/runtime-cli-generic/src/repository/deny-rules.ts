import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf, recordOf } from "@understudy/core/internal";
import { type Checkout, readJson, realFile } from "./checkout.ts";

const SETTINGS_FILES = [".claude/settings.json", ".claude/settings.local.json"];
const PATH_TOOLS = new Map([
  ...["read", "grep", "glob"].map((tool) => [tool, "Read"] as const),
  ...["edit", "write", "multiedit", "notebookedit"].map((tool) => [tool, "Edit"] as const),
]);

/** A rule in Claude Code's format that only takes access away. */
export interface DenyRule {
  /** As it is written, such as `Read(./.env)`. */
  readonly text: string;
  /** An `ask` rule, which denies unless someone approves. */
  readonly asks: boolean;
  /** For a rule about files: a gitignore pattern, relative to `base`. */
  readonly files?: { readonly tool: "Read" | "Edit"; readonly base: string; readonly pattern: string } | undefined;
}

export interface Narrowing {
  readonly rules: readonly DenyRule[];
  /** Names in `.mcp.json`. */
  readonly disabledServers: readonly string[];
}

/** Only what narrows is taken from the settings, so they need no trust. */
export function readNarrowing({ folders }: Checkout, warn: (code: string, message: string) => void): Narrowing {
  const rules: DenyRule[] = [];
  const disabledServers: string[] = [];
  for (const folder of folders) {
    for (const file of SETTINGS_FILES.map((name) => join(folder, name)).filter(realFile)) {
      const complain = (cause: string): void => warn("rules_not_enforced", `Rules in ${file} do not hold: ${cause}.`);
      let settings: unknown;
      try {
        settings = readJson(file);
      } catch (error) {
        complain(messageOf(error));
      }
      const listAt = (key: string): string[] => {
        const items = [key.split(".").reduce(fieldOf, settings) ?? []].flat();
        if (items.some((item) => typeof item !== "string")) complain(`${key} must be a list of texts`);
        return items.flatMap((item) => (typeof item === "string" && item.trim()) || []);
      };
      // The sandbox's lists spell an absolute path with one slash.
      const sandboxed = (tool: string, key: string): string[] =>
        listAt(`sandbox.filesystem.${key}`).map(
          (path) => `${tool}(${/^(\/\/|~)/.test(path) ? "" : "/"}${path.replace(/^\.\//, "")})`,
        );
      const denied = [
        ...listAt("permissions.deny"),
        ...sandboxed("Read", "denyRead"),
        ...sandboxed("Edit", "denyWrite"),
      ];
      rules.push(...denied.map((text) => ruleOf(text, false, folder)));
      rules.push(...listAt("permissions.ask").map((text) => ruleOf(text, true, folder)));
      disabledServers.push(...listAt("disabledMcpjsonServers"));
    }
  }
  for (const { text, asks } of rules)
    if (!asks) disabledServers.push(...(/^mcp__([\w-]+?)(?:__\*)?$/.exec(text)?.slice(1) ?? []));
  return { rules, disabledServers };
}

/** A key in the wrong letter case still shows what was meant. */
function fieldOf(record: unknown, key: string): unknown {
  return Object.entries(recordOf(record)).find(([name]) => name.trim().toLowerCase() === key.toLowerCase())?.[1];
}

function ruleOf(text: string, asks: boolean, folder: string): DenyRule {
  const [, name = "", inside = ""] = /^(\w+)\s*\((.*)\)$/s.exec(text) ?? [];
  const tool = PATH_TOOLS.get(name.toLowerCase());
  const path = inside.trim();
  if (!tool || !path || path.startsWith("!")) return { text, asks };
  const [, anchor, pattern = ""] = /^(\/\/|~\/|\/|\.\/|)(.*)$/s.exec(path) ?? [];
  const base = anchor === "//" ? "/" : anchor === "~/" ? homedir() : folder;
  // As in .gitignore, a lone name stands for that name at any depth.
  const isAtAnyDepth = (anchor === "" || anchor === "./") && !pattern.replace(/\/(\*\*)?$/, "").includes("/");
  return { text, asks, files: { tool, base, pattern: isAtAnyDepth ? `**/${pattern}` : pattern } };
}
