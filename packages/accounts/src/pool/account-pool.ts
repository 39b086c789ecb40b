import { invalid } from "@understudy/core/internal";
import { type AccountBudget, accountPayer, readBudget, type TenantBudget, tenantPayer } from "../spend/budgets.ts";
import { type LedgerEntry, type LedgerFilter, readLedger } from "../spend/ledger.ts";
import { checkMonth, type MonthOptions } from "../spend/month.ts";
import type { Account, AccountInfo } from "./account.ts";
import type { AccountPool, AccountPoolOptions } from "./definition.ts";
import { PoolState } from "./pool-state.ts";

const states = new WeakMap<AccountPool, PoolState>();

/** Accounts of any providers, for `rotate` and `meter`. Throws `invalid_request`, naming the account, for a bad one. */
export function accountPool(options: AccountPoolOptions = {}): AccountPool {
  if (Array.isArray(options)) throw invalid("accountPool takes options: write accountPool({ accounts }).");
  const state = new PoolState(options);
  const pool: AccountPool = {
    add: (account: Account): AccountInfo => state.add(account).info,
    remove: (id: string): boolean => state.remove(id),
    list: (): AccountInfo[] => state.accounts.map(({ info }) => info),

    async budgetSummary(period: MonthOptions = {}): Promise<AccountBudget[]> {
      const store = state.storeToRead();
      const month = checkMonth(period);
      return Promise.all(
        state.accounts.map(async ({ info }) => ({
          account: info.id,
          provider: info.provider,
          ...(await readBudget(store, accountPayer(info, month))),
        })),
      );
    },

    async tenantBudget(tenant: string, period: MonthOptions = {}): Promise<TenantBudget> {
      const payer = tenantPayer(tenant, await state.tenantBudgetUsd(tenant), checkMonth(period));
      return { tenant, ...(await readBudget(state.storeToRead(), payer)) };
    },

    ledger: async (filter: LedgerFilter = {}): Promise<LedgerEntry[]> => readLedger(state.storeToRead(), filter),
  };
  states.set(pool, state);
  return pool;
}

export function stateOf(pool: AccountPool): PoolState {
  const state = states.get(pool);
  if (state === undefined) throw invalid("`accounts` must be a pool made by accountPool().");
  return state;
}
