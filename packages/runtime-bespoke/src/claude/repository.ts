import type { JsonObject } from "@understudy/core";
import { compact } from "@understudy/core/internal";
import { isVersionAtLeast } from "@understudy/process/internal";
import type { CliTurn, DenyRule } from "@understudy/runtime-cli-generic/internal";

/** The repository's `deny` and `ask` rules, for a settings file that is not in the repository. */
export function permissionSettings({ repository }: CliTurn): JsonObject {
  const texts = (asks: boolean): string[] => repository.rules.filter((rule) => rule.asks === asks).map(anchored);
  return repository.rules.length > 0 ? { permissions: { deny: texts(false), ask: texts(true) } } : {};
}

/** A subagent does not inherit the system text. The flag is hidden, and known to work from the verified version on. */
export async function inheritanceArguments({
  entry,
  access,
  repository,
  version,
  writeFile,
}: CliTurn): Promise<string[]> {
  if (!repository.instructions || access.permission === "read-only") return [];
  const installed = await version();
  if (!installed || !entry.verified || !isVersionAtLeast(installed, entry.verified)) return [];
  return ["--append-subagent-system-prompt-file", await writeFile("subagents.md", repository.instructions)];
}

/** Only what says who they are. Their hooks, servers and permission mode would run outside the level. */
export async function subagentArguments({ repository, writeFile }: CliTurn): Promise<string[]> {
  if (repository.subagents.length === 0) return [];
  const agents = repository.subagents.map(({ name, description, body, fields }) => {
    const list = (key: string): string[] | undefined => fields.get(key)?.match(/[\w*-]+(?:\([^)]*\))?/g) ?? undefined;
    const model = fields.get("model") || undefined;
    const agent = { description: description || name, prompt: body || name, model };
    return [name, compact({ ...agent, tools: list("tools"), disallowedTools: list("disallowedtools") })];
  });
  return ["--agents", await writeFile("agents.json", JSON.stringify(Object.fromEntries(agents)))];
}

function anchored({ text, files }: DenyRule): string {
  if (!files) return text;
  // On Windows it spells C:\x as /c/x.
  const base =
    process.platform === "win32"
      ? files.base.replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`).replaceAll("\\", "/")
      : files.base;
  return `${files.tool}(/${base.replace(/[*?[\]]/g, "\\$&").replace(/\/$/, "")}/${files.pattern})`;
}
