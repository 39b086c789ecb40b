import { DEFAULT_SCOPES, type ErrorEvidence, type ErrorKind, type ErrorScope } from "../../contract/error-kind.ts";
import { findProvider } from "../providers.ts";
import { type ErrorFacts, readErrorFacts } from "./error-body.ts";
import { type HeaderValues, readResetHeaders } from "./reset-headers.ts";
import { parseResetTime } from "./reset-time.ts";
import { PER_MODEL_RATE_LIMITS } from "./rules.ts";
import { VendorWords } from "./vendor-words.ts";
import { type Clues, type Finding, weigh, weighPage } from "./weigh.ts";
import { ONE_MODEL } from "./wording.ts";

/** Gives a kind to the errors whose text matches. It outranks the built-in rules. */
export interface ErrorPattern {
  /** A regular expression, matched in any letter case against the error's messages and codes, one on each line. */
  readonly pattern: string;
  readonly kind: ErrorKind;
  readonly scope?: ErrorScope;
}

/** Whatever is known of a provider's error. Pass error channels only, never an answer or a tool's output. */
export interface ProviderFailureInput {
  readonly provider?: string | undefined;
  readonly model?: string | undefined;
  /** Default: the one in the body or the message. A status under 400 says nothing. */
  readonly status?: number | undefined;
  readonly headers?: HeaderValues | undefined;
  /** Text or parsed JSON. */
  readonly body?: unknown;
  readonly message?: string | undefined;
  /** The text that the caller supplied. Where the error quotes it, that is no evidence. */
  readonly sent?: (() => string) | undefined;
  readonly patterns?: readonly ErrorPattern[] | undefined;
  readonly now?: number | undefined;
}

export interface ProviderFailure {
  readonly kind: ErrorKind;
  readonly scope: ErrorScope;
  readonly evidence: ErrorEvidence;
  readonly retryAt?: number;
  /** The provider's own words, neither redacted nor truncated. */
  readonly message: string;
  /** When false, nothing matched and `kind` is only a default (`protocol`). */
  readonly recognized: boolean;
  /** A code or wording matched, and not the status alone. */
  readonly isExplained: boolean;
}

const STATUS_IN_TEXT =
  /(?:^|(?:status|code|HTTP|error)["':= ]{1,4})([45]\d\d)(?![\w-]|[.,]\d| tokens)|\(([45]\d\d)\)/im;
const PAGE = /^<[a-z!?]|<(?:!doctype html|html|head|title)[\s>]|just a moment\.\.\.|attention required! \| cloudflare/i;
/** Nobody throttles for this long: it is an allowance that has run out, in whatever language. */
const LONGEST_THROTTLE_MS = 3_600_000;

/** Says what went wrong, whom else it concerns, and how sure that is. */
export function classifyProviderFailure(input: ProviderFailureInput): ProviderFailure {
  const now = input.now ?? Date.now();
  const provider = input.provider && findProvider(input.provider)?.id;
  const facts = readErrorFacts([input.message, input.body]);
  const words = new VendorWords(facts.messages.join("\n"), input.sent);
  const status = input.status && input.status >= 400 ? input.status : (facts.status ?? statusIn(words));
  const clues = { provider, status, facts, words };
  const isPage = facts.codes.length === 0 && words.has(PAGE);
  const finding = byPattern(input, clues) ?? (isPage ? weighPage(status) : weigh(clues));
  const message = facts.messages[0] ?? (facts.codes.join(", ") || "no reason was given");
  if (!finding)
    return { kind: "protocol", scope: "runtime", evidence: "none", message, recognized: false, isExplained: false };

  const retryAt = retryTime(finding, isPage ? undefined : facts, input.headers ?? {}, now);
  const isAllowance = finding.kind === "rate_limited" && (retryAt ?? now) - now > LONGEST_THROTTLE_MS;
  return {
    kind: isAllowance ? "quota_exhausted" : finding.kind,
    scope: finding.scope ?? (isOneModels(finding.kind, input, clues) ? "model" : DEFAULT_SCOPES[finding.kind]),
    evidence: finding.evidence,
    ...(retryAt === undefined ? {} : { retryAt }),
    message,
    recognized: true,
    isExplained: finding.text !== undefined,
  };
}

function statusIn(words: VendorWords): number | undefined {
  const match = words.find(STATUS_IN_TEXT, false);
  return match && Number(match[1] ?? match[2]);
}

function byPattern({ patterns = [], message, sent }: ProviderFailureInput, { facts }: Clues): Finding | undefined {
  const words = new VendorWords(
    [message ?? [], ...facts.messages, ...facts.codes, ...facts.innerCodes].flat().join("\n"),
    sent,
  );
  const found = patterns.find(({ pattern, kind, scope = DEFAULT_SCOPES[kind] }) =>
    scope === "request" ? words.has(new RegExp(pattern, "im")) : words.find(new RegExp(pattern, "im"), false),
  );
  if (!found) return undefined;
  const { pattern, kind, scope } = found;
  // `protocol` says that there was no answer, and not why.
  return { text: new RegExp(pattern), kind, scope, evidence: kind === "protocol" ? "none" : "strong" };
}

function isOneModels(kind: ErrorKind, { model = "" }: ProviderFailureInput, clues: Clues): boolean {
  if (kind !== "rate_limited" && kind !== "quota_exhausted") return false;
  if (kind === "rate_limited" && PER_MODEL_RATE_LIMITS.includes(clues.provider ?? "")) return true;
  const names = (message: string): boolean =>
    message
      .toLowerCase()
      .split(/[\s"'`,()[\]]|[.:](?= |$)/)
      .includes(model.toLowerCase());
  return clues.words.has(ONE_MODEL) || (model !== "" && clues.facts.messages.some(names));
}

function retryTime(
  { kind, resets, zone }: Finding,
  facts: ErrorFacts | undefined,
  headers: HeaderValues,
  now: number,
): number | undefined {
  if (!["rate_limited", "quota_exhausted", "overloaded"].includes(kind)) return undefined;
  if (resets) return parseResetTime(resets, now);
  const { asked, emptyBuckets, anyBucket } = readResetHeaders(headers, now);
  const stated = [...(facts?.resets ?? []), ...(facts?.messages ?? [])]
    .map((text) => parseResetTime(text, now, zone))
    .find((time) => time !== undefined);
  // Bucket headers come with every response, so they say little about a quota and nothing about an outage.
  if (kind === "quota_exhausted") return stated ?? asked ?? emptyBuckets;
  return asked ?? stated ?? (kind === "rate_limited" ? (emptyBuckets ?? anyBucket) : undefined);
}
