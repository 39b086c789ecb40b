import { DEFAULT_SCOPES, type ErrorKind, type ErrorScope } from "../../contract/agent-error.ts";
import { findProvider } from "../providers.ts";
import { type ErrorFacts, readErrorFacts } from "./error-body.ts";
import { type HeaderValues, readResetHeaders } from "./reset-headers.ts";
import { parseResetTime } from "./reset-time.ts";
import { FAILURE_RULES, type FailureRule, PER_MODEL_RATE_LIMITS } from "./rules.ts";

/** Whatever is known of a provider's error. Pass error channels only, never an answer or a tool's output. */
export interface ProviderFailureInput {
  readonly provider?: string | undefined;
  /** Default: the one in the body or the message. A status under 400 says nothing. */
  readonly status?: number | undefined;
  readonly headers?: HeaderValues | undefined;
  /** Text or parsed JSON. */
  readonly body?: unknown;
  readonly message?: string | undefined;
  readonly now?: number | undefined;
}

export interface ProviderFailure {
  readonly kind: ErrorKind;
  readonly scope: ErrorScope;
  readonly retryAt?: number;
  /** The provider's own words, neither redacted nor truncated. */
  readonly message: string;
  /** When false, nothing matched and `kind` is only a default (`protocol`). */
  readonly recognized: boolean;
}

const STATUS_IN_TEXT = /(?:^|(?:status|code|HTTP|error)["':= ]{1,4})([45]\d\d)(?![\w-]|[.,]\d| tokens)|\(([45]\d\d)\)/i;

/** Classifies by provider, then the body's codes and wording, then status: a status alone often misleads. */
export function classifyProviderFailure(input: ProviderFailureInput): ProviderFailure {
  const provider = input.provider && findProvider(input.provider)?.id;
  const facts = readErrorFacts([input.message, input.body]);
  const text = [...facts.codes, ...facts.messages].join("\n");
  const status = input.status && input.status >= 400 ? input.status : (facts.status ?? statusIn(facts.messages));
  const rule =
    FAILURE_RULES.find(
      (candidate) =>
        (candidate.provider === undefined || candidate.provider === provider) &&
        (candidate.status === undefined || candidate.status === (status ?? null)) &&
        (candidate.text?.test(text) ?? true),
    ) ?? ruleForStatusClass(status);

  const kind = rule?.kind ?? "protocol";
  const perModel = kind === "rate_limited" && PER_MODEL_RATE_LIMITS.includes(provider ?? "");
  const retryAt = rule && retryTime(rule, facts, input);
  return {
    kind,
    scope: rule?.scope ?? (perModel ? "model" : DEFAULT_SCOPES[kind]),
    ...(retryAt === undefined ? {} : { retryAt }),
    message: facts.messages[0] ?? (facts.codes.join(", ") || "no reason was given"),
    recognized: rule !== undefined,
  };
}

function statusIn(messages: readonly string[]): number | undefined {
  const match = messages.map((message) => STATUS_IN_TEXT.exec(message)).find(Boolean);
  return match ? Number(match[1] ?? match[2]) : undefined;
}

function ruleForStatusClass(status: number | undefined): FailureRule | undefined {
  return status === undefined ? undefined : { kind: status >= 500 ? "overloaded" : "invalid_request" };
}

function retryTime(rule: FailureRule, facts: ErrorFacts, input: ProviderFailureInput): number | undefined {
  if (!["rate_limited", "quota_exhausted", "overloaded"].includes(rule.kind)) return undefined;
  const now = input.now ?? Date.now();
  if (rule.resets) return parseResetTime(rule.resets, now);
  const { asked, emptyBuckets, anyBucket } = readResetHeaders(input.headers ?? {}, now);
  const stated = [...facts.resets, ...facts.messages]
    .map((text) => parseResetTime(text, now))
    .find((time) => time !== undefined);
  // Bucket headers come with every response, so they say little about a quota and nothing about an outage.
  if (rule.kind === "quota_exhausted") return stated ?? asked ?? emptyBuckets;
  return asked ?? stated ?? (rule.kind === "rate_limited" ? (emptyBuckets ?? anyBucket) : undefined);
}
