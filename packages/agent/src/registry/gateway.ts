import type { AccountInfo } from "@understudy/accounts";
import { isSameEndpoint, namedAmong } from "@understudy/accounts/internal";
import type { CatalogEntry } from "@understudy/core/catalog";

export interface Gateway {
  readonly baseUrl: string;
  /** The ids of the accounts that may be sent there. */
  readonly only: readonly string[];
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
  const only = accounts
    .filter((one) => one.provider === provider && one.baseUrl && isSameEndpoint(one.baseUrl, baseUrl))
    .filter((one) => wanted.length === 0 || isWanted(one))
    .map(({ id }) => id);
  return only.length > 0 ? { baseUrl, only } : undefined;
}
