import type { AccountInfo } from "@understudy/accounts";
import { isSameEndpoint, namedAmong } from "@understudy/accounts/internal";
import type { CatalogEntry } from "@understudy/core/catalog";

export interface Gateway {
  readonly baseUrl: string;
  /** Whether an account may be sent there. */
  takes(account: AccountInfo): boolean;
}

/** The endpoint in a variable such as `ANTHROPIC_BASE_URL`, if one of the `wanted` accounts names it as its own. */
export function hostGateway(
  { auth, provider }: CatalogEntry,
  accounts: readonly AccountInfo[],
  wanted: readonly string[] = [],
): Gateway | undefined {
  const baseUrl = auth?.baseUrlSources?.map((name) => process.env[name]?.trim()).find(Boolean);
  if (!baseUrl) return undefined;
  const isWanted = namedAmong(wanted);
  const takes = (account: AccountInfo): boolean =>
    account.provider === provider &&
    account.baseUrl !== undefined &&
    isSameEndpoint(account.baseUrl, baseUrl) &&
    (wanted.length === 0 || isWanted(account));
  return accounts.some(takes) ? { baseUrl, takes } : undefined;
}
