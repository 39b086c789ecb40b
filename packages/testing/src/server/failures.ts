import type { Json } from "./protocols/wire.ts";
import type { FailureKind, ModelRequest, ScriptedFailure } from "./script.ts";

export interface HttpFailure {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Json;
}

type Wording = Readonly<Record<FailureKind, readonly [status: number, code: string, message: string]>>;

const ANTHROPIC: Wording = {
  auth: [401, "authentication_error", "invalid x-api-key"],
  rate_limited: [429, "rate_limit_error", "This request would exceed your organization's rate limit."],
  quota_exhausted: [429, "rate_limit_error", "You have reached your specified API usage limits."],
  usage_limit: [429, "rate_limit_error", "This request would exceed your account's rate limit."],
  billing: [400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."],
  server_error: [500, "api_error", "Internal server error"],
  overloaded: [529, "overloaded_error", "Overloaded"],
  context_overflow: [400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"],
  model_not_found: [404, "not_found_error", "model: {model}"],
};

const OPENAI: Wording = {
  auth: [401, "invalid_api_key", "Incorrect API key provided."],
  rate_limited: [429, "rate_limit_exceeded", "Rate limit reached for requests."],
  quota_exhausted: [429, "organization_spend_limit_exceeded", "You exceeded your current quota."],
  usage_limit: [429, "usage_limit_reached", "The usage limit has been reached"],
  billing: [429, "credit_balance_exhausted", "Your credit balance is too low."],
  server_error: [500, "server_error", "The server had an error while processing your request."],
  overloaded: [503, "server_is_overloaded", "The server is overloaded."],
  context_overflow: [400, "context_length_exceeded", "Your input exceeds the context window of this model."],
  model_not_found: [404, "model_not_found", "The model `{model}` does not exist or you do not have access to it."],
};

const OPENAI_TYPES: Partial<Record<FailureKind, string>> = {
  rate_limited: "requests",
  quota_exhausted: "insufficient_quota",
  usage_limit: "usage_limit_reached",
  billing: "insufficient_quota",
  server_error: "server_error",
  overloaded: "server_error",
};

const GEMINI: Wording = {
  auth: [401, "UNAUTHENTICATED", "API key not valid. Please pass a valid API key."],
  rate_limited: [429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."],
  quota_exhausted: [429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."],
  usage_limit: [429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."],
  billing: [429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."],
  server_error: [500, "INTERNAL", "An internal error has occurred."],
  overloaded: [503, "UNAVAILABLE", "The model is overloaded. Please try again later."],
  context_overflow: [400, "INVALID_ARGUMENT", "The input token count (2000000) exceeds the maximum (1048576)."],
  model_not_found: [404, "NOT_FOUND", "models/{model} is not found for API version v1beta."],
};

const WORDINGS = { anthropic: ANTHROPIC, gemini: GEMINI, chat: OPENAI, responses: OPENAI };
const DEFAULT_USAGE_RESET_MS = 2 * 60 * 60 * 1000;

/** A failure with its defaults filled in. Times are whole seconds, as vendors give them. */
interface Facts {
  readonly kind: FailureKind;
  readonly status: number;
  readonly code: string;
  readonly message: string;
  readonly reset: { readonly after: number; readonly at: number } | undefined;
}

/** The response that the request's vendor gives for this failure. */
export function failureFor(error: FailureKind | ScriptedFailure, request: ModelRequest): HttpFailure {
  const failure = typeof error === "string" ? { kind: error } : error;
  const wording = WORDINGS[request.protocol];
  if (!Object.hasOwn(wording, failure.kind)) {
    throw new TypeError(`Unknown failure "${failure.kind}". Use one of: ${Object.keys(wording).join(", ")}.`);
  }
  const [status, code, message] = wording[failure.kind];
  const facts: Facts = {
    kind: failure.kind,
    status: failure.status ?? status,
    code,
    message: failure.message ?? message.split("{model}").join(request.model),
    reset: resetOf(failure),
  };
  if (request.protocol === "anthropic") return anthropicFailure(facts);
  return request.protocol === "gemini" ? geminiFailure(facts) : openaiFailure(facts);
}

function resetOf({ kind, retryAt, retryAfterMs }: ScriptedFailure): Facts["reset"] {
  const now = Date.now();
  const waitMs = retryAfterMs ?? (kind === "usage_limit" ? DEFAULT_USAGE_RESET_MS : undefined);
  const at = retryAt ?? (waitMs === undefined ? undefined : now + waitMs);
  return at === undefined ? undefined : { after: Math.max(0, Math.ceil((at - now) / 1000)), at: Math.ceil(at / 1000) };
}

function retryAfter(reset: Facts["reset"]): Record<string, string> {
  return reset ? { "retry-after": String(reset.after) } : {};
}

function anthropicFailure({ kind, status, code, message, reset }: Facts): HttpFailure {
  let headers = retryAfter(reset);
  let error: Json = { type: code, message };
  if (kind === "quota_exhausted") {
    const time = reset && new Date(reset.at * 1000).toISOString();
    const access = time ? ` You will regain access on ${time.slice(0, 10)} at ${time.slice(11, 16)} UTC.` : "";
    headers = {};
    error = { type: code, message: message + access, details: { error_code: "enforced_spend_limit_reached" } };
  } else if (kind === "usage_limit") {
    headers["anthropic-ratelimit-unified-status"] = "rejected";
    headers["anthropic-ratelimit-unified-reset"] = String(reset?.at);
    headers["anthropic-ratelimit-unified-representative-claim"] = "five_hour";
  }
  return { status, headers, body: { type: "error", error, request_id: "req_scripted" } };
}

function openaiFailure({ kind, status, code, message, reset }: Facts): HttpFailure {
  const hint = kind === "rate_limited" && reset ? ` Please try again in ${reset.after}s.` : "";
  const error = { message: message + hint, type: OPENAI_TYPES[kind] ?? "invalid_request_error", param: null, code };
  if (kind !== "usage_limit") return { status, headers: retryAfter(reset), body: { error } };
  return { status, headers: {}, body: { error: { ...error, code: null, plan_type: "plus", resets_at: reset?.at } } };
}

function geminiFailure({ kind, status, code, message, reset }: Facts): HttpFailure {
  const details: Json[] = [];
  if (kind === "rate_limited" || kind === "quota_exhausted" || kind === "usage_limit") {
    const quotaId = `GenerateRequestsPer${kind === "rate_limited" ? "Minute" : "Day"}PerProjectPerModel`;
    details.push({ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] });
  }
  if (reset) details.push({ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${reset.after}s` });
  return { status, headers: {}, body: { error: { code: status, message, status: code, details } } };
}
