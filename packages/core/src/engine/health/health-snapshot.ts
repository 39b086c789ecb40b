import { compact } from "../../contract/json.ts";
import type { Target } from "../../contract/runtime.ts";
import type { StateRecord, StateStore } from "../../contract/state-store.ts";
import {
  endOf,
  HEALTH_PREFIX,
  type HealthRecord,
  healthKeys,
  isCurrent,
  isNewer,
  readHealthRecord,
  type TargetHealth,
} from "./health-record.ts";
import { OwnRecords } from "./own-records.ts";

export interface KeyedRecord {
  readonly key: string;
  readonly record: HealthRecord;
}

type OnUnreadable = (error: unknown) => void;

const ignore = (): void => {};

/** The records that concern a target: its runtime's, its account's and its model's. Rejects if the store is down. */
export async function recordsOf(
  store: StateStore,
  target: Target,
  onUnreadable: (key: string, error: unknown) => void = ignore,
): Promise<KeyedRecord[]> {
  const own = OwnRecords.of(store);
  return (await readEach(store, Object.values(healthKeys(target)))).flatMap(([key, read]) => {
    let record = own.get(key);
    try {
      if (read.status === "rejected") throw read.reason;
      record = own.reconcile(key, readHealthRecord(key, read.value?.value));
    } catch (error) {
      onUnreadable(key, error);
    }
    return record ? [{ key, record }] : [];
  });
}

/** Of the records that count, the one that lasts longest. */
export function longestOf(
  records: readonly KeyedRecord[],
  counts: (record: HealthRecord) => boolean,
): HealthRecord | undefined {
  return records
    .map(({ record }) => record)
    .filter(counts)
    .sort((first, second) => endOf(second) - endOf(first))[0];
}

async function healthOf(store: StateStore, target: Target): Promise<TargetHealth> {
  const records = await recordsOf(store, target);
  return toHealth(
    target,
    longestOf(records, (record) => isCurrent(record, target.loginStamp, Date.now())),
  );
}

/** A target's health, then that of each of its other models that is cooling. */
export async function healthWithModels(store: StateStore, target: Target): Promise<TargetHealth[]> {
  const keys = healthKeys(target);
  const models = (await recordsUnder(store, `${keys.account}/model/`))
    .filter(({ key, record }) => key !== keys.model && isCurrent(record, target.loginStamp, Date.now()))
    .map(({ record }) => toHealth({ ...target, model: record.model }, record));
  return [await healthOf(store, target), ...models];
}

/** Every cooldown and block in the store, whoever recorded it. */
export async function listHealth(store: StateStore, onUnreadable?: OnUnreadable): Promise<TargetHealth[]> {
  return (await recordsUnder(store, HEALTH_PREFIX, onUnreadable))
    .filter(({ record }) => isListed(record))
    .map(({ record }) => toHealth(record, record));
}

/** Removes the records that match, and returns how many were in force. Without a filter, corrupt values go too. */
export async function clearHealth(
  store: StateStore,
  { runtime, account }: { readonly runtime?: string; readonly account?: string } = {},
): Promise<number> {
  const matches = (record: HealthRecord): boolean =>
    (runtime ?? record.runtime) === record.runtime && (account ?? record.account) === record.account;
  OwnRecords.of(store).forget((_key, record) => matches(record));
  const stored = await store.list(HEALTH_PREFIX, { onUnreadable: ignore });
  const matching = readable(stored, ignore).filter(({ record }) => matches(record));
  const isFiltered = runtime !== undefined || account !== undefined;
  const removed = isFiltered ? matching : stored.filter(({ value }) => !isNewer(value));
  await Promise.all(removed.map(({ key }) => store.delete(key)));
  return matching.filter(({ record }) => isListed(record)).length;
}

export async function resetTarget(store: StateStore, target: Target): Promise<void> {
  const keys = healthKeys(target);
  const modelPrefix = `${keys.account}/model/`;
  OwnRecords.of(store).forget((key) => key === keys.runtime || key === keys.account || key.startsWith(modelPrefix));
  // A store refuses to remove what it cannot read.
  const own = (await readEach(store, Object.values(keys))).flatMap(([key, read]) =>
    read.status === "fulfilled" ? key : [],
  );
  const models = (await store.list(modelPrefix, { onUnreadable: ignore })).map(({ key }) => key);
  await Promise.all([...new Set([...own, ...models])].map((key) => store.delete(key)));
}

/** One key that fails is a bad record. When all do, it is the store, and this rejects. */
async function readEach(
  store: StateStore,
  keys: readonly string[],
): Promise<(readonly [key: string, read: PromiseSettledResult<StateRecord | undefined>])[]> {
  const reads = await Promise.allSettled(keys.map((key) => store.get(key)));
  if (reads[0]?.status === "rejected" && reads.every(({ status }) => status === "rejected")) throw reads[0].reason;
  return reads.map((read, index) => [keys[index] ?? "", read]);
}

async function recordsUnder(
  store: StateStore,
  prefix: string,
  onUnreadable: OnUnreadable = ignore,
): Promise<KeyedRecord[]> {
  return readable(await store.list(prefix, { onUnreadable }), onUnreadable);
}

function readable(stored: readonly StateRecord[], onUnreadable: OnUnreadable): KeyedRecord[] {
  return stored.flatMap(({ key, value }) => {
    try {
      const record = readHealthRecord(key, value);
      return record ? [{ key, record }] : [];
    } catch (error) {
      onUnreadable(error);
      return [];
    }
  });
}

function isListed(record: HealthRecord): boolean {
  return isCurrent(record, record.loginStamp, Date.now());
}

function toHealth(who: Omit<TargetHealth, "state">, record: HealthRecord | undefined): TargetHealth {
  const { runtime, provider, endpoint, account, model, unavailable } = who;
  const { state = "healthy", kind, scope, message, retryAt, probeAt } = record ?? {};
  return compact({
    runtime,
    provider,
    endpoint,
    account,
    model,
    state,
    kind,
    scope,
    message,
    retryAt,
    probeAt,
    unavailable,
  });
}
