import { openaiCompat } from "@understudy/runtime-openai-compat";
import { describe, expect, it } from "vitest";
import { collect } from "../../core/test/collect.ts";
import { chunk, failureOf, joined, KEY, scripted, streamOf } from "./servers.ts";

async function play(reply, options = {}, prompt = "Hi") {
  const { url } = await scripted([reply]);
  return collect(openaiCompat({ baseUrl: url, apiKey: KEY, model: "large", ...options }).stream({ prompt }));
}

const refusal = (status: number, error: object) => ({ raw: { status, body: { error } } });
const saying = (content: string, reason: string, ...more: object[]) =>
  streamOf(chunk({ content }), chunk({}, reason), ...more, "[DONE]");
const counted = (tokens: number) => ({ choices: [], usage: { prompt_tokens: tokens, completion_tokens: tokens } });

it.each([
  [{ message: "No endpoints found that support tool use.", code: 404 }, "invalid_request", "request"],
  [{ message: "No such thing.", code: "DeploymentNotFound" }, "model_not_found", "model"],
])("a 404 that explains itself is not blamed on baseUrl: %j", async (body, kind, scope) => {
  const { error } = await play(refusal(404, body));
  expect(error).toMatchObject({ kind, scope, message: expect.not.stringContaining("baseUrl") });
});

it("an error that quotes the prompt is the request's", async () => {
  const { error } = await play(refusal(400, { message: "Cannot parse: out of credits" }), {}, "I am out of credits");
  expect(error).toMatchObject({ kind: "invalid_request", scope: "request" });
});

it("a limit that names the model is that model's", async () => {
  const { error } = await play(refusal(429, { message: "Slow down on large." }));
  expect(error).toMatchObject({ kind: "rate_limited", scope: "model" });
});

describe("failures patterns", () => {
  const failures = [
    { pattern: "^E_TILL$", kind: "billing" },
    { pattern: "gpu pool drained", kind: "overloaded", scope: "model" },
  ];

  it.each([
    [refusal(400, { code: "E_TILL" }), { kind: "billing", scope: "account" }],
    [refusal(404, { message: "GPU pool drained" }), { kind: "overloaded", scope: "model" }],
    [streamOf({ error: { message: "gpu pool drained" } }), { kind: "overloaded", scope: "model" }],
  ])("outrank the shared rules", async (reply, expected) => {
    expect((await play(reply, { failures })).error).toMatchObject(expected);
  });

  it("never see an answer", async () => {
    expect((await play("gpu pool drained", { failures })).response.text).toBe("gpu pool drained");
  });

  it.each([
    [[{ pattern: "(", kind: "auth" }], "cannot be used"],
    [[{ pattern: "x", kind: "broke" }], '"broke"'],
    [[{ pattern: /x/, kind: "auth" }], "as a string"],
    ["x", "must be a list"],
  ])("%j is refused", async (bad, reason) => {
    expect((await failureOf(play("OK", { failures: bad }))).message).toContain(reason);
  });
});

describe("an error sent as the content", () => {
  const THROTTLE = '{"message":"Too many requests, wait a moment."}';

  it.each([
    [saying(THROTTLE, "error_finish"), "rate_limited"],
    [saying(THROTTLE, "stop", counted(0)), "rate_limited"],
    [saying("[Error: insufficient credits]", "stop", counted(0)), "billing"],
    [saying("The first st", "network_error"), "network"],
    [saying("The first st", "abort"), "protocol"],
    [saying("The first st", "sensitive"), "refused"],
    [saying("The first st", "MAX_TOKENS"), "protocol"],
  ])("is no answer: %#", async (reply, kind) => {
    expect((await play(reply)).error?.kind).toBe(kind);
  });

  it("never blocks the key", async () => {
    const { error } = await play(saying('{"error":{"code":"invalid_api_key"}}', "error"));
    expect(error).toMatchObject({ kind: "auth", evidence: "weak" });
  });

  it.each([saying(THROTTLE, "stop", counted(12)), saying(THROTTLE, "eos")])(
    "unless a model wrote it",
    async (reply) => {
      expect((await play(reply)).response.text).toBe(THROTTLE);
    },
  );
});

describe("reasoning sent as the content", () => {
  it.each([
    "<thought>Two and two, so four.</thought>\n4",
    "<thinking>Two and two, so four.</thinking>4",
    "Two and two, so four.</think>\n\n4",
  ])("is parted from the answer in %j", async (content) => {
    const pieces = [...content].map((letter) => chunk({ content: letter }));
    const { response, shown, events } = await play(streamOf(...pieces, chunk({}, "stop")));
    expect([response.text, shown, joined(events, "reasoning-delta")]).toEqual(["4", "4", "Two and two, so four."]);
  });

  it.each(["It ends with `</think>`, as a rule.", "It looks like this.\n```\n</think>\n```"])(
    "is not looked for in %j",
    async (content) => {
      expect((await play(content)).response.text).toBe(content);
    },
  );
});
