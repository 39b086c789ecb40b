import type { StateStore } from "@understudy/core";
import { isRecord, updateRecord } from "@understudy/core/internal";
import type { AccountInfo } from "../pool/account.ts";

// A session is untrusted, so the account that a conversation is on is kept in the store, under its tenant.
// Losing it costs a prompt cache and never a run, so the store's failures are not passed on.

const FORMAT = 1;
const LIFETIME_MS = 24 * 60 * 60_000;

function keyOf(provider: string, tenant: string | undefined, sessionId: string): string {
  return `conversation/${JSON.stringify([tenant, provider, sessionId])}`;
}

export async function recallAccount(
  store: StateStore,
  provider: string,
  tenant: string | undefined,
  sessionId: string,
): Promise<string | undefined> {
  const value = (await store.get(keyOf(provider, tenant, sessionId)).catch(() => undefined))?.value;
  return isRecord(value) && value.format === FORMAT && typeof value.account === "string" ? value.account : undefined;
}

export async function rememberAccount(
  store: StateStore,
  { id, provider }: AccountInfo,
  tenant: string | undefined,
  sessionId: string,
): Promise<void> {
  await updateRecord(
    store,
    keyOf(provider, tenant, sessionId),
    (value) =>
      value === undefined || (isRecord(value) && value.format === FORMAT) ? { format: FORMAT, account: id } : undefined,
    { ttlMs: LIFETIME_MS },
  ).catch(() => {});
}
