import { PLAN_EDITS } from "./task-list.ts";

export const READ_ONLY_TOOLS: ReadonlySet<string> = new Set([
  ...["Read", "Glob", "Grep", "WebFetch", "WebSearch", "ToolSearch"],
  ...["TodoWrite", "TaskGet", "TaskList", ...PLAN_EDITS],
]);

/** How `--json-schema` is delivered. It is the answer, not a tool call. */
export const OUTPUT_TOOL = "StructuredOutput";

/** A subagent's own calls are asked about one by one, and an MCP tool's by the bridge. */
export function needsApproval(name: string, input: Readonly<Record<string, unknown>>): boolean {
  // An isolated subagent gets a Git worktree before it has made a call.
  if (name === "Agent" || name === "Task") return input.isolation !== undefined;
  return !READ_ONLY_TOOLS.has(name) && name !== OUTPUT_TOOL && !name.startsWith("mcp__");
}
