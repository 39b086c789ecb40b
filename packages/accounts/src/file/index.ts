export type { AccountFileOptions } from "./config-file.ts";
export { type AddAccountOptions, addAccount, removeAccount, setAccountBudget } from "./edit-accounts.ts";
export { type ReadAccountsOptions, readAccounts, type StoredAccounts } from "./read-accounts.ts";
