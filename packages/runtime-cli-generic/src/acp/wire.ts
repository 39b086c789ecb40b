import type { Usage } from "@understudy/core";
import { compact, countOf, type Fields } from "@understudy/core/internal";

export function textBlock(text: string): Fields {
  // Through UTF-8, since some JSON parsers reject half of a surrogate pair.
  return { type: "text", text: Buffer.from(text).toString() };
}

/** The protocol's token counts. */
export function usageOf(counts: Fields): Usage {
  return compact({
    inputTokens: countOf(counts.inputTokens),
    outputTokens: countOf(counts.outputTokens),
    cacheReadTokens: countOf(counts.cachedReadTokens),
    cacheWriteTokens: countOf(counts.cachedWriteTokens),
    reasoningTokens: countOf(counts.thoughtTokens),
  });
}
