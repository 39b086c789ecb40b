import type { AgentErrorData, AttemptLabel } from "../../contract/attempt.ts";
import type { ErrorKind, ErrorScope } from "../../contract/error-kind.ts";
import { compact, isRecord, type JsonValue } from "../../contract/json.ts";
import type { Target } from "../../contract/runtime.ts";
import { truncate } from "../../contract/text/truncate.ts";

/** `blocked` is an auth or billing failure: it lasts until a probe succeeds, the credential changes, or a reset. */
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
  /** Epoch milliseconds from which one call may try a `blocked` target again. Without it, the next call does. */
  readonly probeAt?: number;
  /** Why it would be skipped whatever its state: not installed, or no credential. */
  readonly unavailable?: string;
}

/** The stored form. It outlives its cooldown, so that one call probes and the backoff keeps its count. */
export interface HealthRecord extends Omit<TargetHealth, "unavailable"> {
  readonly version: 1;
  /** Failures in a row. */
  readonly failures: number;
  /** Digests of the latest requests that it failed for no reason that we could read, and that another answered. */
  readonly unexplained?: readonly string[];
  readonly loginStamp?: string;
  /** One call is trying the target again, and holds this lease. */
  readonly probeUntil?: number;
}

export type HealthScope = Exclude<ErrorScope, "request">;

export const HEALTH_PREFIX = "health/";
export const DEFAULT_COOLDOWN_MS = 120_000;
const FIRST_BACKOFF_MS = 10_000;
const MAX_BACKOFF_MS = 300_000;
/** The longest that a block or a guess keeps a target out without a probe. */
const PROBE_INTERVAL_MS = 15 * 60_000;
const UNEXPLAINED_IN_A_ROW = 3;
const STATES: readonly unknown[] = ["healthy", "rate-limited", "erroring", "blocked"];
const MIN_COOLDOWN_MS = 1000;
/** Monthly quotas are the longest that vendors have; a later reset time is a misreading. */
const MAX_COOLDOWN_MS = 35 * 86_400_000;
const KEPT_AFTER_COOLDOWN_MS = 3_600_000;
const MAX_MESSAGE_LENGTH = 500;

export function healthKeys({
  runtime,
  endpoint,
  machine,
  fingerprint,
  account,
  model,
}: Target): Record<HealthScope, string> {
  const base = `${HEALTH_PREFIX}${segment(endpoint)}`;
  const credential = `${base}/account/${fingerprint ?? `${segment(runtime)}:${segment(account ?? "")}`}`;
  return {
    runtime: `${base}/runtime/${segment(runtime)}${machine === undefined ? "" : `/machine/${machine}`}`,
    account: credential,
    model: `${credential}/model/${segment(model ?? "")}`,
  };
}

export function segment(text: string): string {
  return text.replaceAll("%", "%25").replaceAll("/", "%2F");
}

/** Throws for a record that is corrupt, or that a newer release wrote, so that it is left as it is. */
export function readHealthRecord(key: string, value: JsonValue | undefined): HealthRecord | undefined {
  if (value === undefined) return undefined;
  if (isNewer(value)) throw new Error(`The health record ${key} is from a newer release, and was left as it is.`);
  if (isRecord(value) && isSound(value)) return value as unknown as HealthRecord;
  throw new Error(`The health record ${key} is corrupt. Reset the health to remove it.`);
}

export function isNewer(value: JsonValue): boolean {
  return isRecord(value) && typeof value.version === "number" && value.version > 1;
}

function isSound(fields: Readonly<Record<string, unknown>>): boolean {
  const { version, state, runtime, failures, retryAt = 0, probeAt = 0, probeUntil = 0, unexplained = [] } = fields;
  const isNumber = (value: unknown): boolean => typeof value === "number" && !Number.isNaN(new Date(value).getTime());
  const isKnown = version === 1 && STATES.includes(state) && typeof runtime === "string";
  return isKnown && [failures, retryAt, probeAt, probeUntil].every(isNumber) && Array.isArray(unexplained);
}

/** Whether the record keeps callers away now. A block lifts when the stored login changes. */
export function isInForce(record: HealthRecord, loginStamp: string | undefined, now: number): boolean {
  return isCurrent(record, loginStamp, now) && endOf(record) > now;
}

/** Whether the record is still the best that is known: a block is, even while it is due for a probe. */
export function isCurrent(record: HealthRecord, loginStamp: string | undefined, now: number): boolean {
  return record.state === "blocked" ? record.loginStamp === loginStamp : endOf(record) > now;
}

/** When the target may be tried again. A block that an earlier release wrote has no time, and is due at once. */
export function endOf(record: HealthRecord): number {
  return (record.state === "blocked" ? record.probeAt : record.retryAt) ?? 0;
}

export function isGuess({ evidence }: AgentErrorData): boolean {
  return evidence === "weak" || evidence === "none";
}

export function lifetimeOf(record: HealthRecord, now: number): number {
  // Even a block ends some day, or every key that a tenant ever mistyped would stay in the store.
  const leftMs = record.state === "blocked" ? MAX_COOLDOWN_MS : Math.max(0, endOf(record) - now);
  return Math.min(MAX_COOLDOWN_MS, leftMs) + KEPT_AFTER_COOLDOWN_MS;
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
  const { state, retryAt, probeAt } = cooldownFor(failure, failures, now);
  const next: HealthRecord = compact({
    version: 1,
    state,
    retryAt,
    probeAt,
    failures,
    scope,
    kind: error.kind,
    message: truncate(error.message, MAX_MESSAGE_LENGTH),
    runtime: target.runtime,
    provider: target.provider,
    endpoint: target.endpoint,
    account: scope === "runtime" ? undefined : target.account,
    model: scope === "model" ? target.model : undefined,
    unexplained: current?.unexplained,
    loginStamp: state === "blocked" ? target.loginStamp : undefined,
  });
  // Our own estimates drift by the time between calls, which is not worth a write from each of them.
  const slackMs = error.retryAt === undefined ? MIN_COOLDOWN_MS : 0;
  return standing && endOf(standing) + slackMs >= endOf(next) ? undefined : next;
}

/** The record after a failure that nothing explains, of a request that another then answered. */
export function afterUnexplained(
  current: HealthRecord | undefined,
  { target, error, cooldownMs }: Failure,
  request: string,
  now: number,
): HealthRecord | undefined {
  const unexplained = [...new Set(current?.unexplained).add(request)].slice(-UNEXPLAINED_IN_A_ROW);
  const counted = { ...(current ?? recovered(target, 0)), unexplained };
  if (unexplained.length < UNEXPLAINED_IN_A_ROW) return counted;
  const message = `It keeps failing requests that others answer. ${error.message}`;
  const guess = { ...error, message, evidence: "none" as const };
  return afterFailure(counted, { target, error: guess, scope: "model", cooldownMs }, now);
}

function cooldownFor(
  { error, cooldownMs }: Failure,
  failures: number,
  now: number,
): Pick<HealthRecord, "state" | "retryAt" | "probeAt"> {
  const { kind, retryAt } = error;
  if ((kind === "auth" || kind === "billing") && retryAt === undefined && !isGuess(error))
    return { state: "blocked", probeAt: now + PROBE_INTERVAL_MS };
  const isLimit = kind === "rate_limited" || kind === "quota_exhausted";
  const estimateMs = isLimit ? cooldownMs : Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
  const waitMs = retryAt === undefined ? estimateMs : Math.max(MIN_COOLDOWN_MS, retryAt - now);
  const longestMs = isGuess(error) ? PROBE_INTERVAL_MS : MAX_COOLDOWN_MS;
  return { state: isLimit ? "rate-limited" : "erroring", retryAt: now + Math.min(longestMs, waitMs) };
}

/** The record once the target has answered. `failures` is kept until a whole attempt has succeeded. */
export function recovered({ runtime, endpoint }: Pick<Target, "runtime" | "endpoint">, failures: number): HealthRecord {
  return { version: 1, state: "healthy", runtime, endpoint, failures };
}
