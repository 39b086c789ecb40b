import { compact } from "../../contract/json.ts";
import type { Target } from "../../contract/runtime.ts";
import type { StateStore } from "../../contract/state-store.ts";
import {
  endOf,
  HEALTH_PREFIX,
  type HealthRecord,
  healthKeys,
  isInForce,
  readHealthRecord,
  type TargetHealth,
} from "./health-record.ts";

export interface KeyedRecord {
  readonly key: string;
  readonly record: HealthRecord;
}

/** The records that concern a target: its runtime's, its account's and its model's. */
export async function recordsOf(store: StateStore, target: Target): Promise<KeyedRecord[]> {
  const stored = await Promise.all(Object.values(healthKeys(target)).map((key) => store.get(key)));
  return stored.flatMap((one) => {
    const record = one && readHealthRecord(one.key, one.value);
    return record ? [{ key: one.key, record }] : [];
  });
}

/** Of the records in force, the one that lasts longest. */
export function longestInForce(records: readonly KeyedRecord[], target: Target): HealthRecord | undefined {
  return records
    .map(({ record }) => record)
    .filter((record) => isInForce(record, target.loginStamp, Date.now()))
    .reduce<HealthRecord | undefined>(
      (longest, one) => (longest && endOf(longest) >= endOf(one) ? longest : one),
      undefined,
    );
}

export async function healthOf(store: StateStore, target: Target): Promise<TargetHealth> {
  return toHealth(target, longestInForce(await recordsOf(store, target), target));
}

/** A target's health, then that of each of its other models that is cooling. */
export async function healthWithModels(store: StateStore, target: Target): Promise<TargetHealth[]> {
  const keys = healthKeys(target);
  const models = (await recordsUnder(store, `${keys.account}/model/`))
    .filter(({ key, record }) => key !== keys.model && isInForce(record, target.loginStamp, Date.now()))
    .map(({ record }) => toHealth({ ...target, model: record.model }, record));
  return [await healthOf(store, target), ...models];
}

/** Every cooldown and block in the store, whoever recorded it. */
export async function listHealth(store: StateStore): Promise<TargetHealth[]> {
  return (await recordsUnder(store, HEALTH_PREFIX))
    .filter(({ record }) => endOf(record) > Date.now())
    .map(({ record }) => toHealth(record, record));
}

/** Removes the records that match, and returns how many were in force. */
export async function clearHealth(
  store: StateStore,
  { runtime, account }: { readonly runtime?: string; readonly account?: string } = {},
): Promise<number> {
  const matching = (await recordsUnder(store, HEALTH_PREFIX)).filter(
    ({ record }) => (runtime ?? record.runtime) === record.runtime && (account ?? record.account) === record.account,
  );
  await Promise.all(matching.map(({ key }) => store.delete(key)));
  return matching.filter(({ record }) => endOf(record) > Date.now()).length;
}

export async function resetTarget(store: StateStore, target: Target): Promise<void> {
  const { runtime, account } = healthKeys(target);
  const models = await store.list(`${account}/model/`);
  await Promise.all([runtime, account, ...models.map(({ key }) => key)].map((key) => store.delete(key)));
}

async function recordsUnder(store: StateStore, prefix: string): Promise<KeyedRecord[]> {
  return (await store.list(prefix)).flatMap(({ key, value }) => {
    const record = readHealthRecord(key, value);
    return record ? [{ key, record }] : [];
  });
}

function toHealth(who: Omit<TargetHealth, "state">, record: HealthRecord | undefined): TargetHealth {
  const { runtime, provider, endpoint, account, model, unavailable } = who;
  const { state = "healthy", kind, scope, message, retryAt } = record ?? {};
  return compact({ runtime, provider, endpoint, account, model, state, kind, scope, message, retryAt, unavailable });
}
