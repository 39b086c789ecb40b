import type { ErrorKind } from "../../contract/error-kind.ts";
import type { FailureRule } from "./rule.ts";

/** Where one vendor uses a status or a code to mean something else than the others do. These come first. */
export const VENDOR_RULES: readonly FailureRule[] = [
  { provider: "qwen", text: /free allocated quota exceeded|FreeTierOnly/i, kind: "quota_exhausted", scope: "model" },
  { provider: "qwen", text: /Throttling|insufficient_quota|exceeded your current quota/i, kind: "rate_limited" },
  { provider: "minimax", text: /\((?:1004|2049)\)/, kind: "auth" },
  { provider: "minimax", text: /\(1008\)/, kind: "billing" },
  { provider: "minimax", text: /\(2056\)/, kind: "quota_exhausted" },
  { provider: "minimax", text: /\((?:1002|2062)\)/, kind: "rate_limited" },
  { provider: "together", status: 402, kind: "quota_exhausted" },
  { provider: "together", status: 403, kind: "context_overflow" },
  { provider: "openrouter", status: 403, text: /key limit exceeded/i, kind: "quota_exhausted" },
  { provider: "openrouter", status: 403, kind: "refused" },
  { provider: "openrouter", status: 502, kind: "overloaded", scope: "model" },
  { provider: "openrouter", status: 503, kind: "overloaded", scope: "model" },
  // Z.ai sends all of these as a 429, as a code or in brackets, and its times are Beijing's in either language.
  { status: 429, text: /(?:^|\[)(?:1113|1309)(?:$|\])/m, kind: "billing" },
  { status: 429, text: /(?:^|\[)(?:1304|1308|1310)(?:$|\])/m, kind: "quota_exhausted", zone: "+8" },
  { status: 429, text: /(?:^|\[)1311(?:$|\])/m, kind: "model_not_found" },
  // Groq and OpenAI: one request is larger than the account's whole allowance per minute, so waiting cannot help.
  { status: 413, text: /tokens per min/i, kind: "context_overflow" },
  { text: /request too large for.{0,200}tokens per min/i, kind: "context_overflow" },
  // Anthropic: the plan does not cover a request of this length, and still covers shorter ones.
  { text: /required for long context requests/i, kind: "context_overflow" },
  // Gemini words its daily and per-minute limits like OpenAI's empty balance. The short delay on a daily one is wrong.
  {
    text: /(?:Requests|Tokens|Model)PerDay|exhausted your daily quota|quota metric.{0,120}per day/,
    kind: "quota_exhausted",
    scope: "model",
    resets: "00:00 America/Los_Angeles",
  },
  {
    text: /(?:Requests|Tokens|Model)PerMinute|quota exceeded for (?:(?:quota )?metric|aiplatform)/i,
    kind: "rate_limited",
    scope: "model",
  },
  { provider: "gemini", text: /exceeded your current quota/i, kind: "rate_limited" },
];

/** What a status means when nothing says more. */
export function ruleForStatus(status: number): FailureRule {
  if (status === 529) return { kind: "overloaded", scope: "model" };
  return { kind: STATUS_KINDS[status] ?? (status >= 500 ? "overloaded" : "invalid_request") };
}

const STATUS_KINDS: Readonly<Record<number, ErrorKind>> = {
  401: "auth",
  402: "billing",
  403: "auth",
  404: "model_not_found",
  407: "network",
  408: "timeout",
  413: "context_overflow",
  429: "rate_limited",
  504: "timeout",
};

/** The kinds that wording may choose under a status. Under 400, 403, 404 and the like it may choose any. */
export function kindsOpenTo(status: number): readonly ErrorKind[] | undefined {
  if (status >= 500) return ["overloaded", "context_overflow", "refused", "invalid_request", "model_not_found"];
  return OPEN_KINDS[status];
}

const OPEN_KINDS: Readonly<Record<number, readonly ErrorKind[]>> = {
  401: ["auth", "billing", "quota_exhausted", "model_not_found"],
  402: ["billing", "quota_exhausted"],
  407: [],
  408: [],
  413: [],
  429: ["rate_limited", "quota_exhausted", "billing", "overloaded"],
};

/** The vendors that count requests and tokens for each model apart, so that another model is still free. */
export const PER_MODEL_RATE_LIMITS: readonly string[] = [
  "anthropic",
  "openai",
  "gemini",
  "groq",
  "together",
  "mistral",
  "xai",
  "qwen",
];
