import { createHash } from "node:crypto";

const MAX_LENGTH = 64;

/**
 * `mcp__<server>__<tool>`, as Claude Code and Codex name them. MCP allows longer names and more characters than the
 * model APIs do, so a name that has to be changed ends in a digest that keeps it apart from the others.
 */
export function qualifiedToolName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  if (name.length <= MAX_LENGTH && /^[\w-]+$/.test(name) && !/__|_$/.test(server)) return name;
  const suffix = `_${createHash("sha256").update(`${server}\n${tool}`).digest("hex").slice(0, 8)}`;
  return name.replace(/[^\w-]/g, "_").slice(0, MAX_LENGTH - suffix.length) + suffix;
}
