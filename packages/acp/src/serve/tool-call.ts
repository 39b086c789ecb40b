import { resolve } from "node:path";
import type { ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import type { ToolAction } from "@understudy/core";
import { truncate } from "@understudy/core/internal";

const MAX_TITLE_LENGTH = 2000;
const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

export interface Call {
  readonly name: string;
  readonly input: unknown;
  readonly action?: ToolAction | undefined;
}

/** A call in the protocol's words. */
export function toolCallOf(
  toolCallId: string,
  { name, input, action = { kind: "other" } }: Call,
  cwd: string,
): ToolCall {
  const { kind, command, paths = [], diff = "" } = action;
  const title = command ?? [name, ...paths].join(" ");
  const content = diffsOf(diff, paths[0] ?? "", cwd);
  // A title is all that some clients show of what they approve.
  if (title.length > MAX_TITLE_LENGTH) content.push(textContent(title));
  return {
    toolCallId,
    title: truncate(title, MAX_TITLE_LENGTH),
    kind: (kind === "shell" ? "execute" : kind) satisfies ToolKind,
    locations: paths.map((path) => ({ path: resolve(cwd, path) })),
    content,
    rawInput: input,
  };
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

/** The protocol has a file's text before and after, and a unified diff has that for each hunk. */
function diffsOf(diff: string, firstPath: string, cwd: string): ToolCallContent[] {
  const found: ToolCallContent[] = [];
  const lines = diff.split(/(?<=\n)/).values();
  let [oldPath, newPath] = [firstPath, firstPath];
  for (const line of lines) {
    if (line.startsWith("--- ")) oldPath = line.slice(4).trimEnd();
    if (line.startsWith("+++ ")) newPath = line.slice(4).trimEnd();
    const [isHunk, oldCount = "1", newCount = "1"] = HUNK.exec(line) ?? [];
    if (!isHunk) continue;
    const [before, after]: [string[], string[]] = [[], []];
    while (before.length < Number(oldCount) || after.length < Number(newCount)) {
      const { value } = lines.next();
      if (value === undefined) break;
      if (/^[ -]/.test(value)) before.push(value.slice(1));
      if (/^[ +]/.test(value)) after.push(value.slice(1));
    }
    const path = resolve(cwd, newPath === "/dev/null" ? oldPath : newPath);
    found.push({
      type: "diff",
      path,
      oldText: oldPath === "/dev/null" ? null : before.join(""),
      newText: after.join(""),
    });
  }
  return found.length === 0 && diff ? [textContent(diff)] : found;
}
