import { type Fields, recordOf, recordsOf, stringOf } from "@understudy/core/internal";
import { contentText } from "../content-text.ts";

export interface ToolItem {
  readonly name: string;
  readonly input: unknown;
  readonly readOnly?: boolean;
  readonly output: string;
}

/** An item as a tool call. A type that we do not know counts as one too, since it may have changed something. */
export function toolItem(item: Fields): ToolItem {
  const { id: _id, type, status: _status, ...details } = item;
  switch (type) {
    case "command_execution":
      return { name: "shell", input: { command: item.command }, output: stringOf(item.aggregated_output) ?? "" };
    case "file_change": {
      const changes = recordsOf(item.changes).map(({ kind, path }) => `${stringOf(kind)} ${stringOf(path)}`);
      return { name: "apply_patch", input: { changes: item.changes }, output: changes.join("\n") };
    }
    case "mcp_tool_call":
      return {
        name: `mcp__${stringOf(item.server)}__${stringOf(item.tool)}`,
        input: item.arguments ?? {},
        output: stringOf(recordOf(item.error).message) ?? contentText(recordOf(item.result).content),
      };
    case "web_search":
    case "todo_list":
      return { name: type, input: details, readOnly: true, output: "" };
    default:
      return { name: stringOf(type) ?? "unknown", input: details, output: "" };
  }
}
