import type { AgentErrorData, ErrorKind, ErrorScope } from "../../contract/agent-error.ts";
import { compact, isRecord, type JsonValue } from "../../contract/json.ts";
import type { AttemptLabel } from "../../contract/response.ts";
import type { Target } from "../../contract/runtime.ts";
import { truncate } from "../../contract/text/truncate.ts";

/** `blocked` is an auth or billing failure: it waits for a person, a changed credential or a reset. */
export type HealthState = "healthy" | "rate-limited" | "erroring" | "blocked";

export interface TargetHealth extends AttemptLabel {
  readonly endpoint: string;
  readonly state: HealthState;
  /** The failure behind a state other than `healthy`. */
  readonly kind?: ErrorKind;
  readonly scope?: ErrorScope;
  readonly message?: string;
  /** Epoch milliseconds at which the cooldown ends. A `blocked` target has none. */
  readonly retryAt?: number;
  /** Why it would be skipped whatever its state: not installed, or no credential. */
  readonly unavailable?: string;
}

/** The stored form. It outlives its cooldown, so that one call probes and the backoff keeps its count. */
export interface HealthRecord extends Omit<TargetHealth, "unavailable"> {
  readonly version: 1;
  /** Failures in a row. */
  readonly failures: number;
  readonly loginStamp?: string;
  /** One call is trying the target again, and holds this lease. */
  readonly probeUntil?: number;
}

export type HealthScope = Exclude<ErrorScope, "request">;

export const HEALTH_PREFIX = "health/";
export const DEFAULT_COOLDOWN_MS = 120_000;
const FIRST_BACKOFF_MS = 10_000;
const MAX_BACKOFF_MS = 300_000;
const MIN_COOLDOWN_MS = 1000;
/** Monthly quotas are the longest that vendors have; a later reset time is a misreading. */
const MAX_COOLDOWN_MS = 35 * 86_400_000;
const KEPT_AFTER_COOLDOWN_MS = 3_600_000;
const MAX_MESSAGE_LENGTH = 500;

export function healthKeys({ runtime, endpoint, fingerprint, account, model }: Target): Record<HealthScope, string> {
  const base = `${HEALTH_PREFIX}${segment(endpoint)}`;
  const credential = `${base}/account/${fingerprint ?? `${segment(runtime)}:${segment(account ?? "")}`}`;
  return {
    runtime: `${base}/runtime/${segment(runtime)}`,
    account: credential,
    model: `${credential}/model/${segment(model ?? "")}`,
  };
}

function segment(text: string): string {
  return text.replaceAll("%", "%25").replaceAll("/", "%2F");
}

/** Throws for a record that a newer release wrote, so that it is left as it is. */
export function readHealthRecord(key: string, value: JsonValue | undefined): HealthRecord | undefined {
  if (value === undefined) return undefined;
  if (isRecord(value) && value.version === 1) return value as unknown as HealthRecord;
  throw new Error(`The record ${key} is not a version 1 health record; a newer release may have written it.`);
}

/** Whether the record keeps callers away now. A block lifts when the stored login changes. */
export function isInForce(record: HealthRecord, loginStamp: string | undefined, now: number): boolean {
  return record.state === "blocked" ? record.loginStamp === loginStamp : (record.retryAt ?? 0) > now;
}

export function endOf(record: HealthRecord): number {
  return record.state === "blocked" ? Infinity : (record.retryAt ?? 0);
}

export function lifetimeOf(record: HealthRecord, now: number): number {
  // Even a block ends some day, or every key that a tenant ever mistyped would stay in the store.
  return Math.min(MAX_COOLDOWN_MS, Math.max(0, endOf(record) - now)) + KEPT_AFTER_COOLDOWN_MS;
}

export interface Failure {
  readonly target: Target;
  readonly error: AgentErrorData;
  readonly scope: HealthScope;
  readonly cooldownMs: number;
}

/** The record after a failure, or `undefined` when the one in force already lasts as long. */
export function afterFailure(
  current: HealthRecord | undefined,
  failure: Failure,
  now: number,
): HealthRecord | undefined {
  const { target, error, scope } = failure;
  const standing = current && isInForce(current, target.loginStamp, now) ? current : undefined;
  // Calls that were already under way meet the same outage, and must not each double the backoff.
  const failures = standing?.failures ?? (current?.failures ?? 0) + 1;
  const { state, retryAt } = cooldownFor(failure, failures, now);
  const next: HealthRecord = compact({
    version: 1,
    ...{ state, retryAt, failures, scope, kind: error.kind, message: truncate(error.message, MAX_MESSAGE_LENGTH) },
    ...{ runtime: target.runtime, provider: target.provider, endpoint: target.endpoint },
    account: scope === "runtime" ? undefined : target.account,
    model: scope === "model" ? target.model : undefined,
    loginStamp: state === "blocked" ? target.loginStamp : undefined,
  });
  // Our own estimates drift by the time between calls, which is not worth a write from each of them.
  const slackMs = error.retryAt === undefined ? MIN_COOLDOWN_MS : 0;
  return standing && endOf(standing) + slackMs >= endOf(next) ? undefined : next;
}

function cooldownFor(
  { error, cooldownMs }: Failure,
  failures: number,
  now: number,
): Pick<HealthRecord, "state" | "retryAt"> {
  const { kind, retryAt } = error;
  if ((kind === "auth" || kind === "billing") && retryAt === undefined) return { state: "blocked" };
  const isLimit = kind === "rate_limited" || kind === "quota_exhausted";
  const estimateMs = isLimit ? cooldownMs : Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
  const waitMs = retryAt === undefined ? estimateMs : Math.max(MIN_COOLDOWN_MS, retryAt - now);
  return { state: isLimit ? "rate-limited" : "erroring", retryAt: now + Math.min(MAX_COOLDOWN_MS, waitMs) };
}

/** The record once the target has answered. `failures` is kept until a whole attempt has succeeded. */
export function recovered({ runtime, endpoint }: HealthRecord, failures: number): HealthRecord {
  return { version: 1, state: "healthy", runtime, endpoint, failures };
}
