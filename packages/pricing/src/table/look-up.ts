import type { ModelFacts, ModelTable } from "@understudy/core";
import { isReleaseOf, readingsOf } from "../model-names.ts";

/** Who is asked about a model when nobody says who serves it. Copilot has the makers' prices under its own spellings. */
const MAKERS = ["anthropic", "openai", "gemini", "xai", "deepseek", "minimax", "moonshot", "mistral", "qwen", "github"];

let bundled: Promise<ModelTable> | undefined;

export function bundledTable(): Promise<ModelTable> {
  bundled ??= import("./bundled.ts").then(({ BUNDLED }) => BUNDLED);
  return bundled;
}

export function listedBy(table: ModelTable | undefined, provider: string | undefined): readonly ModelFacts[] {
  if (provider === undefined) return MAKERS.flatMap((maker) => listedBy(table, maker));
  return (table && Object.hasOwn(table, provider) && table[provider]) || [];
}

export function findIn(table: ModelTable, model: string, provider: string | undefined): ModelFacts | undefined {
  for (const [name, servedBy] of readingsOf(model, provider)) {
    // Of `gpt-4o` and `gpt-4o-2024-05-13`, the longer is the closer.
    const [found] = listedBy(table, servedBy)
      .filter(({ id }) => isReleaseOf(name, id.toLowerCase()))
      .sort((a, b) => b.id.length - a.id.length);
    if (found) return found;
  }
  return undefined;
}
