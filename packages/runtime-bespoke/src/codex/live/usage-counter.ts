import type { Usage } from "@understudy/core";
import { addUsage, compact, countOf, type Fields, recordOf, usageSince } from "@understudy/core/internal";

/** Codex reports each thread's running total, and repeats it: after a failure, and for a thread that is resumed. */
export class UsageCounter {
  /** What the thread and its subagents have used since `reset`. */
  used: Usage = {};
  readonly #totals = new Map<unknown, Usage>();
  readonly #turns = new Set<unknown>();

  totalOf(threadId: string): Usage {
    return this.#totals.get(threadId) ?? {};
  }

  reset(): void {
    this.used = {};
    this.#turns.clear();
  }

  notified(method: unknown, { threadId, turnId, turn, tokenUsage }: Fields): void {
    if (method === "turn/started") this.#turns.add(recordOf(turn).id);
    if (method !== "thread/tokenUsage/updated") return;
    const { total, last } = recordOf(tokenUsage);
    const [before, now] = [this.#totals.get(threadId), usageOf(total)];
    this.#totals.set(threadId, now);
    if (this.#turns.has(turnId)) this.used = addUsage(this.used, before ? usageSince(now, before) : usageOf(last));
  }
}

function usageOf(breakdown: unknown): Usage {
  const counts = recordOf(breakdown);
  return compact({
    inputTokens: countOf(counts.inputTokens),
    outputTokens: countOf(counts.outputTokens),
    cacheReadTokens: countOf(counts.cachedInputTokens),
    cacheWriteTokens: countOf(counts.cacheWriteInputTokens),
    reasoningTokens: countOf(counts.reasoningOutputTokens),
  });
}
