import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { classifyProviderFailure } from "../src/vendors/failures/classify.ts";
import * as codes from "../src/vendors/failures/codes.ts";
import { VENDOR_RULES } from "../src/vendors/failures/rules.ts";
import * as wording from "../src/vendors/failures/wording.ts";
import { NOW, PROVIDER_FAILURES } from "./fixtures/provider-failures.ts";

describe("a provider's response", () => {
  it.each(PROVIDER_FAILURES)("$provider $status $name is $kind", ({ kind, scope, waitMs, ...response }) => {
    const failure = classifyProviderFailure({ ...response, body: JSON.stringify(response.body), now: NOW });
    expect(failure).toMatchObject({ kind, scope, recognized: true });
    expect(failure.retryAt).toBe(waitMs === undefined ? undefined : NOW + waitMs);
    expect(classifyProviderFailure({ ...response, now: NOW })).toEqual(failure);
  });

  it("gives the provider's own sentence", () => {
    const body = '[{"error":{"code":400,"message":"Bad field","status":"INVALID_ARGUMENT"}}]';
    expect(classifyProviderFailure({ body })).toMatchObject({ kind: "invalid_request", message: "Bad field" });
  });

  it("knows a provider by its alias", () => {
    expect(classifyProviderFailure({ provider: "Google", status: 429 }).scope).toBe("model");
  });
});

describe("a CLI's bare message", () => {
  it.each([
    ["You've hit your 5-hour limit · resets 7:18pm (UTC)", "quota_exhausted", "account"],
    ["You've hit your Opus limit · resets Mon 12:00am", "quota_exhausted", "model"],
    ["You’ve hit your usage limit. Try again at 7:18 PM.", "quota_exhausted", "account"],
    ["RESOURCE_EXHAUSTED (code 429): Individual quota reached", "quota_exhausted", "account"],
    ["ActionRequiredError: You're out of usage", "quota_exhausted", "account"],
    ["Monthly request limit reached", "quota_exhausted", "account"],
    ["You have exhausted your daily quota on this model.", "quota_exhausted", "model"],
    ["RESOURCE_EXHAUSTED (code 429)", "rate_limited", "account"],
    ["API Error: Request rejected (429)", "rate_limited", "account"],
    ["exceeded retry limit, last status: 429 Too Many Requests", "rate_limited", "account"],
    ["[API Error: 429 Slow down] Possible quota limitations in place", "rate_limited", "account"],
    ["The request was throttled by the service", "rate_limited", "account"],
    ["Credit balance is too low", "billing", "account"],
    ["Your AI credits balance is too low to continue.", "billing", "account"],
    ['Internal error: {"message":"API error","http_status":402}', "billing", "account"],
    ["LLM backend error [mistral]\n  status: 402 Payment Required", "billing", "account"],
    ["unexpected status 401 Unauthorized: no, url: http://127.0.0.1:500/v1", "auth", "account"],
    ["Warning: The provided API key is invalid.", "auth", "account"],
    ["Your refresh token was already used. Please log out and sign in again.", "auth", "account"],
    ["provider.api_error: 500 boom", "overloaded", "runtime"],
    ["We’re currently experiencing high demand, which may cause temporary errors.", "overloaded", "runtime"],
    ["unexpected status 529 <unknown status code>: busy", "overloaded", "model"],
    ["Selected model is at capacity. Please try a different model.", "overloaded", "model"],
    ["Codex ran out of room in the model's context window.", "context_overflow", "request"],
    ["The conversation context exceeds the model's maximum limit.", "context_overflow", "request"],
    ["The 'claude-opus' model is not supported when using Codex with a ChatGPT account.", "model_not_found", "model"],
    ["Provider safety policy blocked the response.", "refused", "request"],
    ["[API Error: Connection error. (cause: connect ECONNREFUSED 127.0.0.1:443)]", "network", "runtime"],
  ])("%j is %s", (message, kind, scope) => {
    expect(classifyProviderFailure({ message })).toMatchObject({ kind, scope, message, recognized: true });
  });

  it("reads JSON that is quoted inside JSON inside a sentence", () => {
    const inner = { error: { code: 429, details: [{ retryDelay: "34s" }] } };
    const message = `[API Error: ${JSON.stringify({ error: { message: JSON.stringify(inner) } })}]`;
    expect(classifyProviderFailure({ message, now: NOW })).toMatchObject({
      kind: "rate_limited",
      retryAt: NOW + 34_000,
    });
  });

  it.each([{}, { message: "Segmentation fault at line 429" }, { status: 200, body: "{}" }])(
    "says that it recognised nothing in %j",
    (input) => {
      expect(classifyProviderFailure(input)).toMatchObject({ kind: "protocol", recognized: false });
    },
  );
});

describe("hostile input", () => {
  it("has no pattern with an unbounded repetition", () => {
    const patterns = [VENDOR_RULES, ...Object.values(codes), ...Object.values(wording)]
      .flat(2)
      .map((rule) => rule.text ?? rule)
      .filter((pattern) => pattern instanceof RegExp);
    expect(patterns.length).toBeGreaterThan(50);
    expect(patterns.filter(({ source }) => /[*+]|,\}/.test(source))).toEqual([]);
  });

  it.each(["model ", "hit your ", "{", '{"error":', "[ "])("finishes on a megabyte of %j", (unit) => {
    const body = `${unit.repeat(1e6 / unit.length)}}`;
    expect(classifyProviderFailure({ status: 500, body }).kind).toBe("overloaded");
  });

  it("classifies any body without throwing", () => {
    const key = fc.constantFrom("error", "message", "code", "details", "status", "retryDelay", "base_resp");
    const holds = (body: unknown) => typeof classifyProviderFailure({ body }).message === "string";
    fc.assert(fc.property(fc.anything({ key }), holds), { seed: 1, numRuns: 1000 });
  });
});
