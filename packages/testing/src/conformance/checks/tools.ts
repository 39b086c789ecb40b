import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentRequest, Tool } from "@understudy/core";
import type { ScriptedReply } from "../../server/script.ts";
import { ensure, ensureEqual } from "../check.ts";
import { MCP_SERVER_SOURCE } from "../mcp-server-source.ts";
import type { Trial } from "../trial.ts";
import { responseOf, takeTurn } from "../turn.ts";
import { errorOf } from "./failures.ts";

/** The model calls the caller's tool, then the MCP server's. */
export const TOOL_SCRIPT: readonly (string | ScriptedReply)[] = [
  { text: "Weighing.", call: { tool: "weigh", input: { thing: "feather" } } },
  { call: { server: "dictionary", tool: "lookup", input: { word: "feather" } } },
  "Light.",
];

interface CallerTools extends Pick<AgentRequest, "tools" | "mcpServers"> {
  /** What `weigh` has been called with. */
  readonly inputs: readonly unknown[];
}

export async function callerTools(trial: Trial): Promise<CallerTools> {
  const inputs: unknown[] = [];
  const weigh: Tool = {
    description: "Weighs a thing.",
    input: {
      jsonSchema: { type: "object", properties: { thing: { type: "string" } }, required: ["thing"] },
      validate: (value: unknown): unknown => value,
    },
    execute(input: unknown): string {
      inputs.push(input);
      return "It weighs 12 grams.";
    },
  };
  const source = join(trial.root, "lookup-server.mjs");
  await writeFile(source, MCP_SERVER_SOURCE);
  const dictionary = { command: process.execPath, args: [source], env: { LOOKUP_TOKEN: trial.mcpSecret } };
  return { inputs, tools: { weigh }, mcpServers: { dictionary } };
}

/** Permission levels limit the runtime's own tools, so the caller's must work at the narrowest. */
export async function callsTools(trial: Trial): Promise<string | undefined> {
  const { inputs, ...offered } = await callerTools(trial);
  const turn = await takeTurn(trial, TOOL_SCRIPT, { permission: "read-only", ...offered });
  if (trial.supports.tools === false || trial.supports.permissions?.includes("read-only") === false) {
    return `It refuses tools at read-only: ${errorOf(turn, ["unsupported"]).message}`;
  }

  const response = responseOf(turn);
  const results = turn.requests.at(-1)?.toolResults.join(" | ") ?? "";
  const got = `The model got: ${results.slice(0, 500) || "no tool result"}`;
  ensure(results.includes("It weighs 12 grams."), `The result of the caller's tool did not reach the model. ${got}`);
  ensure(results.includes("found feather"), `The result of the MCP server's tool did not reach the model. ${got}`);
  ensure(results.includes("found feather with mcp"), "The MCP server did not get the variables in its `env`.");
  ensureEqual(inputs, [{ thing: "feather" }], "What the caller's tool was called with");
  const reported = response.toolCalls.filter((call) => call.status === "completed").map((call) => call.name);
  const isReported = reported.includes("weigh") && reported.some((name) => name.endsWith("lookup"));
  ensure(isReported, `The completed toolCalls should name weigh and lookup, not: ${reported.join(", ") || "none"}.`);
  ensureEqual(response.text, "Light.", "The answer, which should leave out the narration,");
  return undefined;
}
