import { resolve } from "node:path";
import type { McpServer } from "@understudy/core";
import { compact } from "@understudy/core/internal";
import { expandHome } from "../home/home-folder.ts";
import { invalid } from "../invalid.ts";
import type { AgentFile, ServerSection } from "./file/schema.ts";
import { withSecret } from "./file/values.ts";

/** The enabled servers, with paths fixed to the agent's folder so that a run's `cwd` cannot supply another program. */
export function mcpServersOf({ mcp_servers: sections = {} }: AgentFile, dir: string): Record<string, McpServer> {
  const enabled = Object.entries(sections).filter(([, section]) => section.enabled !== false);
  return Object.fromEntries(enabled.map(([name, section]) => [name, serverOf(`[mcp_servers.${name}]`, section, dir)]));
}

function serverOf(where: string, { command, args, env, url, headers }: ServerSection, dir: string): McpServer {
  const filled = (table: Record<string, string> | undefined, key: string): Record<string, string> | undefined =>
    table &&
    Object.fromEntries(
      Object.entries(table).map(([name, value]) => [name, withSecret(value, `${where} ${key}.${name}`)]),
    );
  if (url && !(command || args || env)) return compact({ url, headers: filled(headers, "headers") });
  if (!command || url || headers)
    throw invalid(`${where} needs either a command (with args and env) or a url (with headers).`);
  return compact({
    command: /[\\/]/.test(command) ? resolve(dir, expandHome(command)) : command,
    args: args?.map((argument) => (/^\.\.?([\\/]|$)/.test(argument) ? resolve(dir, argument) : argument)),
    env: filled(env, "env"),
  });
}
