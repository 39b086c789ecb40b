import { describe, expect, it } from "vitest";
import { classifyProviderFailure } from "../src/vendors/failures/classify.ts";

const NOW = Date.parse("2026-08-31T12:00:00Z");
const HOUR = 3_600_000;

function verdict(status: number | undefined, error: object | string, more = {}) {
  const body = { error: typeof error === "string" ? { message: error, type: "invalid_request_error" } : error };
  const { kind, scope, evidence } = classifyProviderFailure({ status, body, now: NOW, ...more });
  return `${kind} ${scope} ${evidence}`;
}

describe("a code outranks the status", () => {
  it.each([
    [402, "quota_exceeded", "quota_exhausted account"],
    [400, "budget_exceeded", "quota_exhausted account"],
    [403, "insufficient_user_quota", "billing account"],
    [429, "exceeded_current_quota_error", "billing account"],
    [402, "deactivated_workspace", "auth account"],
    [400, "organization_restricted", "auth account"],
    [401, "key_model_access_denied", "model_not_found model"],
    [404, "DeploymentNotFound", "model_not_found model"],
    [500, "context_length_exceeded", "context_overflow request"],
    [403, "rate_limit_exceeded", "rate_limited account"],
    [400, "ThrottlingException", "rate_limited account"],
    [429, "overloaded_error", "overloaded model"],
    [429, "MODEL_CAPACITY_EXHAUSTED", "overloaded model"],
    [429, "1113", "billing account"],
    [200, "cyber_policy", "refused request"],
    [403, "bio_policy", "refused request"],
    [200, "invalid_image", "invalid_request request"],
    [200, "failed_to_download_image", "invalid_request request"],
  ])("%i with %s is %s", (status, code, expected) => {
    expect(verdict(status, { code, message: "No." })).toBe(`${expected} strong`);
  });
});

describe("a status outranks wording", () => {
  it.each([
    [401, "Rate limit reached for failed sign-ins", "auth account"],
    [429, "Too many calls with an invalid API key", "rate_limited account"],
    [500, "Worker 7 died while reading: insufficient balance", "overloaded runtime"],
    [413, "The usage limit for uploads is 10 MB", "context_overflow request"],
  ])("%i with %j is %s", (status, message, expected) => {
    expect(verdict(status, message)).toBe(`${expected} strong`);
  });
});

describe("an account's state behind an ordinary status", () => {
  it.each([
    [400, "This organization has been    disabled.", "auth account strong"],
    [400, "Your account was suspended after a review.", "auth account weak"],
    [400, "Budget has been exceeded! Current cost: 5.1, Max budget: 5", "quota_exhausted account weak"],
    [401, "Insufficient balance. Top up to go on.", "billing account weak"],
    [403, "You've reached your usage limit for this billing cycle.", "quota_exhausted account strong"],
    [429, "Your project has exceeded its monthly spending cap.", "quota_exhausted account strong"],
    [500, "insufficient balance (1008)", "billing account weak"],
    [402, "This request requires more credits, or fewer max_tokens.", "billing model strong"],
    [400, "You've reached your context window limit.", "context_overflow request weak"],
    [429, "Extra usage is required for long context requests.", "context_overflow request strong"],
    [403, "Out of call volume quota.", "quota_exhausted account weak"],
    [403, "Forbidden", "auth account weak"],
    [400, "Something new happened.", "invalid_request request none"],
  ])("%i with %j is %s", (status, message, expected) => {
    expect(verdict(status, message)).toBe(expected);
  });

  it.each([
    ["Your workspace is out of credits. Add credits to continue.", "billing"],
    ["You hit your spend cap set in your workspace. Increase your spend cap to continue.", "quota_exhausted"],
    ["To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.", "billing"],
  ])("Codex's %j is %s", (message, kind) => {
    expect(classifyProviderFailure({ message })).toMatchObject({ kind, scope: "account", evidence: "strong" });
  });
});

describe("other languages", () => {
  it.each([
    [429, "余额不足或无可用资源包,请充值。", "billing"],
    [403, "该令牌已被禁用", "auth"],
    [400, "请求过于频繁", "rate_limited"],
    [400, "输入内容超过模型最大上下文长度", "context_overflow"],
    [400, "系统检测到输入可能包含敏感内容", "refused"],
    [400, "Saldo insuficiente", "billing"],
    [400, "コンテキスト長を超えています", "context_overflow"],
  ])("%i with %j is %s", (status, message, kind) => {
    expect(verdict(status, message).split(" ")[0]).toBe(kind);
  });

  it.each([
    ["已达到本周的使用上限，将在 2026-08-31 23:00:00 重置", 3 * HOUR],
    ["[1310][Weekly Limit Exhausted. Your limit will reset at 2026-09-01 20:00:00]", 24 * HOUR],
    ["今日调用已达上限，请 2 小时后重试", 2 * HOUR],
  ])("%j resets by Beijing's clock", (message, waitMs) => {
    const failure = classifyProviderFailure({ status: 429, message, now: NOW });
    expect(failure).toMatchObject({ kind: "quota_exhausted", retryAt: NOW + waitMs });
  });

  it("a wait of hours is a quota in any of them", () => {
    expect(verdict(429, "Kiintiö täynnä", { headers: { "retry-after": "9000" } })).toBe(
      "quota_exhausted account strong",
    );
  });
});

describe("a limit is one model's", () => {
  it.each([
    ["Rate limit exceeded for this model.", "model"],
    ["Rate limit reached for acme/large-2 in organization 7.", "model"],
    ["Daily limit reached for model large.", "model"],
    ["Rate limit reached for your key.", "account"],
  ])("%j: %s", (message, scope) => {
    expect(verdict(429, message, { model: "acme/large-2" }).split(" ")[1]).toBe(scope);
  });
});

describe("what the caller supplied is no evidence", () => {
  const PHRASES = [
    "get_credit_balance",
    "insufficient_quota",
    "Your credit balance is too low",
    "invalid api key",
    "usage limit",
    "RequestsPerDay",
    "error 401",
    "余额不足",
    '{"code":"invalid_api_key"}',
  ];
  const COMPLAINTS = ["Invalid schema for function 'X'", "Cannot use X here", "X: not allowed", "Bad input near `X`"];

  it.each(PHRASES)("%s, however it is quoted", (phrase) => {
    const sent = () => `Please look at ${phrase} for me`;
    for (const complaint of COMPLAINTS)
      expect(verdict(400, complaint.replace("X", phrase), { sent }), complaint).toMatch(/^invalid_request request/);
  });

  it("but a prompt about limits does not hide a real one", () => {
    const sent = () => "Explain what a usage limit is, and handle insufficient_quota and status 401.";
    expect(verdict(429, { code: "insufficient_quota" }, { sent })).toBe("billing account strong");
    expect(classifyProviderFailure({ message: "You've hit your usage limit.", sent }).kind).toBe("quota_exhausted");
    expect(classifyProviderFailure({ message: "unexpected status 401 Nope", sent }).kind).toBe("auth");
  });
});

it.each([401, 402, 403])("a page with status %i says nothing about the key, even inside a CLI's report", (status) => {
  const page = "<html><title>Blocked</title>Invalid API key? Insufficient credits?</html>";
  for (const input of [{ status, body: page }, { message: `unexpected status ${status} No: ${page}, url: x` }])
    expect(classifyProviderFailure(input)).toMatchObject({ kind: "network", scope: "request", evidence: "none" });
});
