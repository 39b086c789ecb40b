import { messageOf } from "../../contract/agent-error.ts";
import type { Tool } from "../../contract/tool.ts";
import { validate } from "./validate.ts";

export interface ToolOutcome {
  readonly output: string;
  readonly isError: boolean;
}

/** Runs one of the caller's tools. Whatever goes wrong becomes text for the model, so this never throws. */
export async function callTool(
  tools: Readonly<Record<string, Tool>>,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!tool) {
    return { output: `There is no tool named ${name}. Available: ${Object.keys(tools).join(", ")}.`, isError: true };
  }
  const checked = await validate(tool.input, input);
  if (!checked.ok) return { output: `Invalid arguments for ${name}: ${checked.problem}`, isError: true };
  try {
    signal.throwIfAborted();
    return { output: toolOutputText(await tool.execute(checked.value, { signal })), isError: false };
  } catch (error) {
    return { output: messageOf(error), isError: true };
  }
}

export function toolOutputText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "Done.");
}
