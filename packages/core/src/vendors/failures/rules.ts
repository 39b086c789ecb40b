import type { ErrorKind, ErrorScope } from "../../contract/agent-error.ts";

/** Applies when every condition that it states holds. */
export interface FailureRule {
  readonly provider?: string;
  /** `null`: only when there is no status. */
  readonly status?: number | null;
  /** Tested on the body's codes and messages. Every repetition in one is bounded, so that matching is linear. */
  readonly text?: RegExp;
  readonly kind: ErrorKind;
  readonly scope?: ErrorScope;
  /** Overrides any time that the error itself gives. */
  readonly resets?: string;
}

/** Where one vendor uses a status or a code to mean something else than the others do. */
const VENDOR_RULES: readonly FailureRule[] = [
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
  { text: /openrouter_in_flight_budget/, kind: "rate_limited", scope: "account" },
  // Groq and OpenAI: one request is larger than the account's whole allowance per minute, so waiting cannot help.
  { status: 413, text: /tokens per min/i, kind: "context_overflow" },
  { text: /request too large for.{0,200}tokens per min/i, kind: "context_overflow" },
  // Gemini words its daily and per-minute limits like OpenAI's empty balance. The short delay on a daily one is wrong.
  {
    text: /PerDay|exhausted your daily quota|quota metric.{0,120}per day/,
    kind: "quota_exhausted",
    scope: "model",
    resets: "00:00 America/Los_Angeles",
  },
  { text: /PerMinute|quota exceeded for (?:quota )?metric/i, kind: "rate_limited", scope: "model" },
  { provider: "gemini", text: /exceeded your current quota/i, kind: "rate_limited" },
];

/** In order: an account's state, then rate limits, then overflow, since a token rate limit reads like an overflow. */
const WORDING_RULES: readonly FailureRule[] = [
  // OpenAI's spend limits may also carry the type `insufficient_quota`.
  { text: /(?:spend|usage)_limit_(?:exceeded|reached)|blocked_api_access/, kind: "quota_exhausted" },
  {
    text: /insufficient[ _](?:quota|balance|(?:AI )?credits|funds)|credits?[ _]balance|credits are depleted|used all available credits/i,
    kind: "billing",
  },
  {
    text: /billing_(?:error|not_active|hard_limit)|payment[ _]required|Arrearage|BillOverdue|exceeded your current quota/i,
    kind: "billing",
  },
  { text: /(?:tokens|requests) per day/i, kind: "quota_exhausted", scope: "model" },
  { text: /(?:hit|reached) your (?:weekly )?(?:opus|sonnet|fable)\b/i, kind: "quota_exhausted", scope: "model" },
  { text: /(?:hit|reached) (?:your|the) rate limit/i, kind: "rate_limited" },
  {
    text: /(?:hit|reached) your.{0,40} limit|usage limit|out of (?:extra )?usage|quota (?:reached|exceeded|exhausted)|free-models-per-day/i,
    kind: "quota_exhausted",
  },
  {
    text: /(?:daily|weekly|monthly)(?: \w{1,12})? limit|MONTHLY_REQUEST_COUNT|(?:Terminal|Service)Quota|FreeTierOnly/i,
    kind: "quota_exhausted",
  },
  { text: /at capacity|capacity exceeded|model is (?:currently )?overloaded/i, kind: "overloaded", scope: "model" },
  { status: 429, kind: "rate_limited" },
  {
    text: /rate[ _-]?limit|too many requests|throttl|slow_down|RESOURCE_EXHAUSTED|RetryableQuota/i,
    kind: "rate_limited",
  },
  {
    text: /(?:invalid|incorrect|missing)[ _]?(?:x-)?api[ _-]?key|api[ _]key(?: is)?[ _](?:not valid|invalid|expired)/i,
    kind: "auth",
  },
  { status: 401, kind: "auth" },
  {
    text: /context[ _](?:length|window|size)|context[ _]?(?:exceed|overflow)|prompt[ _](?:is )?too[ _]long|maximum prompt length|request_too_large/i,
    kind: "context_overflow",
  },
  {
    text: /input token count.{0,40}exceeds|reduce the length of the messages|range of input length|trying to keep the first|input validation error.{0,200}max_new_tokens/i,
    kind: "context_overflow",
  },
  {
    text: /model_?not_?found|model_decommissioned|(?:unknown|invalid|no such) model|\bmodel.{0,100}(?:not found|not exist|is not recognized|is not supported when)/i,
    kind: "model_not_found",
  },
  { text: /content[ _]?(?:filter|policy)|Data_?Inspection_?Failed|safety policy|safeguards flagged/i, kind: "refused" },
];

const STATUS_RULES: readonly FailureRule[] = [
  { status: 402, kind: "billing" },
  { status: 403, kind: "auth" },
  { status: 404, kind: "model_not_found" },
  { status: 407, kind: "network" },
  { status: 408, kind: "timeout" },
  { status: 413, kind: "context_overflow" },
  { status: 504, kind: "timeout" },
  { status: 529, kind: "overloaded", scope: "model" },
];

/** Wording too loose to outrank a status: for errors inside a stream, and for a CLI's bare message. */
const STATUSLESS_RULES: readonly FailureRule[] = [
  {
    status: null,
    text: /authentication[ _](?:error|failed|required|is invalid)|permission_(?:error|denied)|unauthori[sz]ed|unauthenticated|not (?:logged|signed) in|(?:log|sign) in again/i,
    kind: "auth",
  },
  { status: null, text: /overloaded_error|provider_overloaded/, kind: "overloaded", scope: "model" },
  {
    status: null,
    text: /overloaded|high demand|server[ _]error|service unavailable|insufficient_system_resource|^(?:api_error|unavailable|internal)$/im,
    kind: "overloaded",
  },
  {
    status: null,
    text: /\bE(?:CONN[A-Z]{5,7}|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|PIPE)\b|UND_ERR_SOCKET|connection[ _](?:error|failed|refused|reset)|could not connect|fetch failed|socket hang up|stream disconnected|transport error|error: terminated/i,
    kind: "network",
  },
  { status: null, text: /timed out|ETIMEDOUT|timeout_error|DEADLINE_EXCEEDED/i, kind: "timeout" },
  { status: null, text: /invalid_(?:request|argument|prompt)/i, kind: "invalid_request" },
];

/** The first that applies wins. */
export const FAILURE_RULES: readonly FailureRule[] = [
  ...VENDOR_RULES,
  ...WORDING_RULES,
  ...STATUS_RULES,
  ...STATUSLESS_RULES,
];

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
