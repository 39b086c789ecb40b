import { recordsOf, stringOf } from "@understudy/core/internal";

/** The text of a tool's result: a string, or content blocks, of which any other kind is only named. */
export function contentText(content: unknown): string {
  return (
    stringOf(content) ??
    recordsOf(content)
      .map((block) => stringOf(block.text) ?? `[${stringOf(block.type) ?? "content"}]`)
      .join("\n")
  );
}
