import type { McpServer } from "@understudy/core";

export interface McpConfig {
  /** For `--mcp-config`. It holds references to `variables`, and none of the caller's values. */
  readonly json: string;
  readonly variables: Readonly<Record<string, string>>;
}

/**
 * Claude Code expands `${NAME}` once in every value. Passing each value as a variable keeps secrets off the disk, and
 * keeps a `${…}` of the caller's own as text.
 */
export function mcpConfig(
  servers: Readonly<Record<string, McpServer>>,
  credentialVariables: readonly string[],
): McpConfig {
  const variables: Record<string, string> = {};
  const refer = (value: string): string => {
    if (value === "") return value;
    const name = `UNDERSTUDY_MCP_${Object.keys(variables).length}`;
    variables[name] = value;
    return `\${${name}}`;
  };
  const referAll = (values: Readonly<Record<string, string>> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, refer(value)]));

  const referred = Object.entries(servers).map(([name, server]): [string, McpServer] => [
    name,
    "url" in server
      ? { url: refer(server.url), headers: referAll(server.headers) }
      : { command: refer(server.command), args: (server.args ?? []).map(refer), env: referAll(server.env) },
  ]);
  // A server inherits the CLI's environment, so the vendor's key and the other servers' values are blanked in it.
  const blanks = Object.fromEntries([...credentialVariables, ...Object.keys(variables)].map((name) => [name, ""]));
  const mcpServers = referred.map(([name, server]) => [
    name,
    "url" in server ? { type: "http", ...server } : { type: "stdio", ...server, env: { ...blanks, ...server.env } },
  ]);
  return { json: JSON.stringify({ mcpServers: Object.fromEntries(mcpServers) }), variables };
}
