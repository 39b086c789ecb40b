export type { AccountFileOptions } from "./config-file.ts";
export { addAccount, removeAccount } from "./edit-accounts.ts";
export { type ReadAccountsOptions, readAccounts, type StoredAccounts } from "./read-accounts.ts";
