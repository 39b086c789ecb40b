import { BRIDGE_NAME, type CliTurn, type Invocation, planFromEntry } from "@understudy/runtime-cli-generic/internal";

/** The name under which `agy` knows the one server of a run: the plugin's name, then the server's own. */
export const SERVER_NAME = "understudy_tools";

export async function planAntigravity(turn: CliTurn): Promise<Invocation> {
  const server = turn.mcpServers[BRIDGE_NAME];
  const base = await planFromEntry({ ...turn, mcpServers: server ? { tools: server } : {} });
  return { ...base, stdin: `${JSON.stringify({ event: "user", message: { content: turn.prompt } })}\n` };
}
