import type { AccountBudget, LedgerEntry, LedgerFilter } from "@understudy/agent/internal";
import type { Invocation } from "../invocation.ts";
import { count, joined, table, usd } from "../terminal/format.ts";

export async function costs({ flags, home, report }: Invocation<LedgerFilter>): Promise<undefined> {
  const { month, provider, account, model, tenant } = flags;
  const result = await (await home()).costs({ month, provider, account, model, tenant });
  report(result, () =>
    joined([ledgerText(result.ledger), result.budgets.length > 0 && budgetTable(result.budgets)], "\n\n"),
  );
}

function ledgerText(ledger: readonly LedgerEntry[]): string {
  if (ledger.length === 0) return "No spend is recorded.";
  const totalUsd = ledger.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
  const unpriced = ledger.reduce((sum, { unpricedAttempts }) => sum + unpricedAttempts, 0);
  const rows = table(ledger, {
    provider: ({ provider }) => provider,
    account: ({ account }) => account,
    model: ({ model }) => model,
    tenant: ({ tenant }) => tenant,
    attempts: ({ attempts }) => attempts,
    failed: ({ failedAttempts }) => failedAttempts,
    "tokens in": ({ usage }) => count(usage.inputTokens),
    "tokens out": ({ usage }) => count(usage.outputTokens),
    cost: ({ costUsd }) => usd(costUsd) ?? "unknown",
    estimated: ({ estimatedUsd }) => usd(estimatedUsd),
  });
  return `${rows}\nTotal for ${ledger[0]?.month}: ${usd(totalUsd)}${unpriced > 0 ? `, and ${unpriced} of unknown cost` : ""}`;
}

function budgetTable(budgets: readonly AccountBudget[]): string {
  return table(budgets, {
    account: ({ account }) => account,
    provider: ({ provider }) => provider,
    spent: ({ spentUsd }) => usd(spentUsd),
    estimated: ({ unpricedUsd }) => usd(unpricedUsd || undefined),
    reserved: ({ reservedUsd }) => usd(reservedUsd || undefined),
    budget: ({ budgetUsd }) => usd(budgetUsd) ?? "none",
    left: ({ remainingUsd }) => usd(remainingUsd),
  });
}
