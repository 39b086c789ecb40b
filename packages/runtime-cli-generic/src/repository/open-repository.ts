import { relative } from "node:path";
import type { McpServer, TurnRequest } from "@understudy/core";
import { truncate } from "@understudy/core/internal";
import type { Access, Cli, CliTurn, Repository } from "../flow/driver.ts";
import { checkoutOf } from "./checkout.ts";
import { type DeniedPaths, deniedPaths } from "./denied-paths.ts";
import { readNarrowing } from "./deny-rules.ts";
import { type Reading, readInstructions } from "./instructions.ts";
import { findServerFiles, readServers } from "./servers.ts";
import { findSkills, findSubagents, listSkills, listSubagents, readDefinitions } from "./skills.ts";

const MAX_NAMED = 5;
const PREFACE =
  "Follow the repository's instructions below. Those whose front matter names paths hold only for such files. Before you work in a subfolder, look for its own AGENTS.md or CLAUDE.md.";

export interface OpenRepository extends Repository, DeniedPaths {
  readonly servers: Readonly<Record<string, McpServer>>;
}

const NONE: OpenRepository = {
  ...{ instructions: undefined, rules: [], hidden: [], readOnly: [], subagents: [], servers: {} },
  ...{ covered: new Set(), idle: new Set() },
};

/** Reads what the repository around `cwd` asks of every agent. Starts nothing. */
export async function openRepository(cli: Cli, request: TurnRequest, warn: CliTurn["warn"]): Promise<OpenRepository> {
  if (request.cwd === undefined) return NONE;
  const { entry, driver } = cli;
  const checkout = checkoutOf(request.cwd);
  const { rules, disabledServers } = readNarrowing(checkout, warn);
  // Someone is there to be asked about a change, but not about a read.
  const binding = rules.filter(({ asks, files }) => !asks || !request.approve || files?.tool === "Read");
  const denied = await deniedPaths(binding, checkout.cwd, request.signal);
  const reading: Reading = { checkout, hidden: denied.hidden, isTrusted: request.trustWorkspace === true, warn };
  const sections = readInstructions(entry, reading);
  if (sections.length > 0 && entry.ownInstructions) sections.unshift(PREFACE);

  const found = {
    skills: findSkills(checkout),
    subagents: findSubagents(checkout),
    servers: findServerFiles(checkout),
  };
  if (!reading.isTrusted) {
    const names = Object.values(found)
      .flat()
      .map((path) => relative(checkout.cwd, path));
    const advice = "If you trust the repository, set trustWorkspace (--trust-workspace).";
    if (names.length > 0)
      warn(
        "workspace_untrusted",
        `The repository's skills, subagents and MCP servers were left out: ${some(names)}. ${advice}`,
      );
    return { ...NONE, ...denied, rules, instructions: sections.join("\n\n") || undefined };
  }

  const subagents = readDefinitions(found.subagents, reading);
  sections.push(...listSkills(readDefinitions(found.skills, reading)));
  if (!driver.takesSubagents) sections.push(...listSubagents(subagents));
  if (found.servers.length > 0 && !entry.features?.mcp) {
    warn("workspace_server_skipped", `${entry.label ?? entry.id} takes no MCP servers, so .mcp.json was left out.`);
  }
  const servers = entry.features?.mcp ? readServers(found.servers, disabledServers, warn) : {};
  return { ...denied, rules, subagents, servers, instructions: sections.join("\n\n") || undefined };
}

/** Says which of the repository's rules this run cannot be held to. */
export function warnOfUnheldRules(
  { entry, driver }: Cli,
  { rules, covered, idle }: OpenRepository,
  { permission, sandboxed, tools }: Access,
  warn: CliTurn["warn"],
): void {
  if (driver.holdsRules === "all" || tools === "no-tools") return;
  const holdsPaths = sandboxed || (driver.holdsRules === "paths" && tools !== "full-access");
  const unheld = rules.filter((rule) => {
    const isMoot = idle.has(rule) || (permission === "read-only" && rule.files?.tool === "Edit");
    return !isMoot && !(holdsPaths && covered.has(rule));
  });
  if (unheld.length === 0) return;
  const cause = holdsPaths ? "its sandbox can only cover files that exist" : "it runs in no sandbox here";
  const names = some([...new Set(unheld.map(({ text }) => text))]);
  warn("rules_not_enforced", `${entry.label ?? entry.id} is not held to ${names} of .claude/settings.json: ${cause}.`);
}

function some(names: readonly string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  return (
    names
      .slice(0, MAX_NAMED)
      .map((name) => truncate(name, 200))
      .join(", ") + more
  );
}
