import type { AgentRequest, Prices, Target, Usage } from "@understudy/core";
import { claimModel, costOf } from "@understudy/core/internal";
import { type DescribedMember, estimateTokens, type Order } from "./order.ts";

export interface LeastCostOptions {
  /** The answer's assumed length, which weighs output prices against input prices. Default 1,000. */
  readonly outputTokens?: number | undefined;
}

/**
 * Cheapest first, by the chain's `prices`, else list prices, for a request of this size. Local members cost nothing.
 * Members whose price is unknown go last, and ties keep their order.
 */
export function leastCost({ outputTokens = 1000 }: LeastCostOptions = {}): Order {
  return async (members, request, { prices }) => {
    const usage = { inputTokens: inputTokensOf(request), outputTokens };
    const priced = await Promise.all(
      members.map(async (member) => ({ member, costUsd: await memberCost(member, request, usage, prices) })),
    );
    return priced.sort((a, b) => (a.costUsd === b.costUsd ? 0 : a.costUsd - b.costUsd)).map(({ member }) => member);
  };
}

function inputTokensOf({ prompt, system, history = [], session }: AgentRequest<unknown>): number {
  const turns = [...(session?.transcript ?? []), ...history];
  return turns.reduce((sum, { text }) => sum + estimateTokens(text), estimateTokens(prompt) + estimateTokens(system));
}

async function memberCost(
  { targets, models }: DescribedMember,
  request: AgentRequest<unknown>,
  usage: Usage,
  overrides: Prices | undefined,
): Promise<number> {
  const target: Target | undefined = targets.find(({ unavailable }) => !unavailable);
  if (!target) return Infinity;
  const model =
    (request.model && claimModel(target, request.model)) || (models?.[0] ?? target.model ?? target.defaultModel);
  if (target.local && !(model && overrides?.[model])) return 0;
  if (!model) return Infinity;
  const { priceOf } = await import("@understudy/pricing");
  const price = await priceOf(model, { provider: target.provider, overrides });
  return (price && costOf(usage, price)) ?? Infinity;
}
