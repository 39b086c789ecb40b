import { isRecord } from "@understudy/core/internal";

// A CLI's output is unknown until checked. These read a field of the wrong shape as an absent one.

export type Fields = Readonly<Record<string, unknown>>;

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}

/** The text of a tool's result: a string, or content blocks, of which any other kind is only named. */
export function contentText(content: unknown): string {
  return (
    stringOf(content) ??
    listOf(content)
      .map((block) => stringOf(block.text) ?? `[${stringOf(block.type) ?? "content"}]`)
      .join("\n")
  );
}
