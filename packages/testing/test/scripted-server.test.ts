import { once } from "node:events";
import { request } from "node:http";
import { anthropicApi, geminiApi, openaiApi } from "@understudy/runtime-direct-api";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { scriptedServer } from "@understudy/testing";
import { describe, expect, onTestFinished, test } from "vitest";

async function start(script?, options?) {
  const server = await scriptedServer(script, options);
  onTestFinished(server.close);
  return server;
}

function post(server, body = {}, init = {}) {
  return fetch(`${server.url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(body), ...init });
}

const patience = { beforeOutputMs: 0, afterOutputMs: 0 };

describe.each([
  ["anthropic", anthropicApi],
  ["responses", openaiApi],
  ["chat", openaiCompat],
  ["gemini", geminiApi],
])("%s", (protocol, factory) => {
  const clientOf = (server) => factory({ baseUrl: server.url, apiKey: "dummy-key", model: "some-model" });

  test("records a request in the same shape, and streams reasoning, text and usage", async () => {
    const usage = { inputTokens: 90, cacheReadTokens: 30, outputTokens: 12 };
    const server = await start([{ reasoning: "Hm.", text: ["A", "B"], usage: { ...usage, reasoningTokens: 4 } }]);
    const history = [
      { role: "user", text: "One" },
      { role: "assistant", text: "Two" },
    ];
    const run = clientOf(server).stream({ prompt: "Three", system: "Be brief.", history });
    const deltas = [];
    for await (const event of run) if (event.type.endsWith("-delta")) deltas.push(event.text);
    expect(deltas).toEqual(["Hm.", "A", "B"]);
    expect((await run.response).usage).toMatchObject(usage);
    const [seen] = server.requests;
    expect(seen).toMatchObject({ protocol, model: "some-model", apiKey: "dummy-key", system: "Be brief." });
    expect(seen).toMatchObject({ prompt: "Three", messages: [...history, { role: "user", text: "Three" }] });
    expect(seen.repliedAt).toBeGreaterThan(seen.receivedAt);
  });

  test("makes several calls at once and records their results", async () => {
    const server = await start([{ call: ["x", "y"].map((word) => ({ tool: "shout", input: { word } })) }, "Done."]);
    const input = { jsonSchema: { type: "object" }, validate: (value) => value };
    const shout = { description: "Shouts.", input, execute: ({ word }) => word.toUpperCase() };
    await clientOf(server).execute({ prompt: "Go", tools: { shout } });
    expect(server.requests[1]).toMatchObject({ prompt: "Go", tools: ["shout"], toolResults: ["X", "Y"] });
  });

  test.each([
    [{ error: "auth" }, "auth"],
    [{ error: "rate_limited" }, "rate_limited"],
    [{ error: "quota_exhausted" }, "quota_exhausted"],
    [{ error: "billing" }, "billing"],
    [{ error: "server_error" }, "overloaded"],
    [{ error: "overloaded" }, "overloaded"],
    [{ error: "context_overflow" }, "context_overflow"],
    [{ error: "model_not_found" }, "model_not_found"],
    [{ text: "Half", error: "rate_limited" }, "rate_limited"],
    [{ text: "Half", end: "reset" }, "network"],
    [{ text: "No", end: "refusal" }, "refused"],
  ])("%j reaches a client as %s", async (reply, kind) => {
    const run = clientOf(await start([reply])).execute({ prompt: "Go", patience });
    await expect(run).rejects.toMatchObject({ kind });
  });

  test.each(["rate_limited", "usage_limit"])("%s carries its reset time", async (kind) => {
    const retryAt = Date.now() + 3_600_000;
    const server = await start([{ error: { kind, retryAt } }]);
    const error = await clientOf(server)
      .execute({ prompt: "Go", patience })
      .catch((thrown) => thrown);
    // A daily limit at Gemini resets at midnight, whatever delay comes with it.
    if (protocol === "gemini" && kind === "usage_limit") expect(error.retryAt).toBeGreaterThan(Date.now());
    else expect(Math.abs(error.retryAt - retryAt)).toBeLessThan(60_000);
  });

  test("lists its models without using the script", async () => {
    const server = await start(undefined, { models: ["gpt-one", "gpt-two"] });
    expect((await clientOf(server).listModels()).map((model) => model.id)).toEqual(["gpt-one", "gpt-two"]);
    expect([server.requests.length, server.sideRequests.length]).toEqual([0, 1]);
  });
});

test("the last reply repeats, and play starts again", async () => {
  const server = await start(["one", "two"]);
  const ask = async () => (await (await post(server)).json()).choices[0].message.content;
  expect([await ask(), await ask(), await ask()]).toEqual(["one", "two", "two"]);
  server.play((_, index) => `again ${index}`);
  expect([await ask(), server.requests.length]).toEqual(["again 0", 1]);
});

test("a raw reply goes out as it is", async () => {
  const reply = await post(
    await start([{ raw: { status: 418, headers: { "Content-Type": "text/html" }, body: "<p>" } }]),
  );
  expect([reply.status, reply.headers.get("content-type"), await reply.text()]).toEqual([418, "text/html", "<p>"]);
});

test("a stream that ends early closes cleanly with no finish reason", async () => {
  const body = await (await post(await start([{ text: "Half", end: "eof" }]), { stream: true })).text();
  expect(body).toContain("Half");
  expect(body).not.toMatch(/DONE|"finish_reason":"/);
});

test.each([{ end: "stall" }, { delayMs: Number.POSITIVE_INFINITY }, { dripMs: 600_000 }])(
  "%o holds the answer back until the server closes",
  async (reply) => {
    const server = await start([{ text: "Late", ...reply }]);
    const body = post(server, { stream: true }).then((response) => response.text());
    await server.nextRequest();
    await Promise.all([expect(body).rejects.toThrow(), server.close()]);
  },
);

test("an error in the script is a 400, and comes out of close", async () => {
  const server = await scriptedServer([{ error: "teapot" }]);
  expect((await post(server)).status).toBe(400);
  await expect(server.close()).rejects.toThrow('Unknown failure "teapot". Use one of: auth,');
});

test("bad JSON, unknown paths and upgrades take no reply from the script", async () => {
  const server = await start();
  expect((await post(server, {}, { body: "{" })).status).toBe(400);
  expect((await fetch(`${server.url}/nowhere`)).status).toBe(404);
  const headers = { connection: "upgrade", upgrade: "websocket" };
  const [upgrade] = await once(request(`${server.url}/v1/responses`, { headers }).end(), "response");
  expect(upgrade.resume().statusCode).toBe(426);
  expect(server.requests).toEqual([]);
});
