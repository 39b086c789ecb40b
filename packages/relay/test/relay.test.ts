import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { openRelay } from "@understudy/relay/internal";
import { scriptedServer } from "@understudy/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { limitHeaders } from "../../../test/limit-headers.ts";

const KEY = "the-real-key-of-the-first-account";
const PROTOCOLS = {
  anthropic: ["/v1/messages?beta=true", "x-api-key"],
  responses: ["/responses", "authorization"],
  chat: ["/chat/completions", "authorization"],
  gemini: ["/v1beta/models/scripted:streamGenerateContent?alt=sse", "x-goog-api-key"],
};

async function relayTo(endpoint, overrides = {}) {
  const relay = await openRelay({ runtime: "test", provider: "test", endpoint });
  onTestFinished(relay.close);
  const run = {
    key: KEY,
    admit: async () => true,
    refused: vi.fn(async () => false),
    announced: vi.fn(),
    failed: vi.fn(),
    answering: vi.fn(),
    spent: vi.fn(),
    ended: vi.fn(),
    ...overrides,
  };
  const endRun = relay.serve(run);
  /** Through node:http, since fetch would tidy the path. */
  async function ask(
    path = "/v1/messages",
    { header = "x-api-key", token = relay.token, method = "POST", ...rest } = {},
  ) {
    const headers = { [header]: header === "authorization" ? `Bearer ${token}` : token, ...rest.headers };
    const body = { model: "scripted", stream: true, stream_options: { include_usage: true }, messages: [] };
    const asking = request({ host: "127.0.0.1", port: relay.port, path, method, headers }).on("error", () => {});
    asking.end(method === "POST" ? (rest.body ?? JSON.stringify(body)) : undefined);
    return (await once(asking, "response"))[0];
  }
  return { relay, run, endRun, ask };
}

async function relayed(script, overrides) {
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  return { server, ...(await relayTo(server.url, overrides)) };
}

async function vendor(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe.each(Object.entries(PROTOCOLS))("%s", (_name, [path, header]) => {
  test("puts the key in the token's place, and reads the usage once", async () => {
    const { server, relay, run, ask } = await relayed([{ text: "Hello.", usage: { inputTokens: 7, outputTokens: 3 } }]);
    expect(await text(await ask(path, { header }))).toContain("Hello.");
    expect(server.requests).toMatchObject([{ apiKey: KEY, path }]);
    expect(JSON.stringify(server.requests)).not.toContain(relay.token);
    expect(run.spent.mock.calls).toMatchObject([[{ usage: { inputTokens: 7, outputTokens: 3 } }]]);
    expect(run.failed).not.toHaveBeenCalled();
  });

  test("sends a refused request again on the next key, unseen", async () => {
    const { server, run, ask } = await relayed([{ error: { kind: "rate_limited", retryAfterMs: 60_000 } }, "Hello."]);
    run.refused.mockImplementation(async () => Boolean(Object.assign(run, { key: "the-second-key" })));
    expect(await text(await ask(path, { header }))).toContain("Hello.");
    expect(server.requests.map(({ apiKey }) => apiKey)).toEqual([KEY, "the-second-key"]);
    expect(server.requests[1].body).toEqual(server.requests[0].body);
    expect(run.refused.mock.calls).toMatchObject([[{ kind: "rate_limited" }, KEY]]);
    expect(run.refused.mock.calls[0][0].retryAt).toBeGreaterThan(Date.now() + 30_000);
  });

  test("an error after output is passed on and never sent again", async () => {
    const { run, ask } = await relayed([{ text: "Half", error: "overloaded" }]);
    expect(await text(await ask(path, { header }))).toContain("Half");
    expect(run.refused).not.toHaveBeenCalled();
    expect(run.failed.mock.calls).toMatchObject([[{ kind: "overloaded" }]]);
  });

  test("a dropped connection is dropped for the CLI too", async () => {
    const { run, ask } = await relayed([{ text: "Half", end: "reset" }]);
    await expect(ask(path, { header }).then(text)).rejects.toThrow();
    expect(run.failed.mock.calls).toMatchObject([[{ kind: "network" }]]);
  });
});

test("a refusal inside a 200, before any output, can be sent again", async () => {
  const failed = {
    type: "response.failed",
    response: { error: { code: "insufficient_quota", message: "No credit." } },
  };
  const body = [{ type: "response.created" }, failed].map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  const refusal = { raw: { headers: { "content-type": "text/event-stream" }, body } };
  const { run, ask } = await relayed([refusal, "Hello.", refusal]);
  run.refused.mockResolvedValueOnce(true);
  const answer = await text(await ask("/responses"));
  expect(answer).toContain("Hello.");
  expect(answer).not.toContain("No credit.");
  expect(await text(await ask("/responses"))).toBe(body);
  expect(run.failed).toHaveBeenCalledOnce();
});

test("nothing reaches the vendor without the token, off the turn's paths, past the cap or after the run", async () => {
  const { server, run, endRun, ask } = await relayed(["Hello."]);
  for (const token of ["", "wrong", KEY, "é".repeat(54)])
    expect((await ask(undefined, { token })).statusCode).toBe(401);
  const paths = [
    "/v1/files",
    "/v1/messages/batches",
    "/v1/messages/../files",
    "/v1/files?/v1/messages",
    "//v1/messages",
  ];
  for (const path of [...paths, `${server.url}/v1/messages`, "/v1beta/models/..%2ffiles:generateContent"]) {
    expect((await ask(path)).statusCode, path).toBe(404);
  }
  expect((await ask("/responses", { method: "GET" })).statusCode).toBe(404);
  run.admit = async () => false;
  expect((await ask()).statusCode).toBe(400);
  run.admit = async () => true;
  endRun();
  expect((await ask()).statusCode).toBe(403);
  expect([...server.requests, ...server.sideRequests]).toEqual([]);
});

test("the request cannot name another host, method or credential", async () => {
  const { server, ask } = await relayed(["Hello."]);
  const headers = {
    host: "other.test",
    authorization: "Bearer own",
    "x-http-method-override": "DELETE",
    "anthropic-beta": "b",
  };
  await text(await ask("/v1/messages?key=own&beta=true", { headers }));
  const [sent] = server.requests;
  expect(sent).toMatchObject({
    path: "/v1/messages?beta=true",
    headers: { host: new URL(server.url).host, "anthropic-beta": "b" },
  });
  expect(Object.keys(sent.headers).filter((name) => /authorization|override/.test(name))).toEqual([]);
});

test("a redirect is neither followed nor shown", async () => {
  const { server, run, ask } = await relayed([{ raw: { status: 307, headers: { location: "/v2/messages" } } }]);
  expect(await ask()).toMatchObject({
    statusCode: 400,
    headers: expect.not.objectContaining({ location: "/v2/messages" }),
  });
  expect(server.requests).toHaveLength(1);
  expect(run.failed.mock.calls).toMatchObject([[{ kind: "protocol" }]]);
});

test("a vendor that quotes the key does not show it to the CLI", async () => {
  const raw = {
    status: 401,
    headers: { "x-seen": KEY, "retry-after": "5" },
    body: { error: { message: `Bad key ${KEY}` } },
  };
  const { run, ask } = await relayed([{ raw }]);
  const response = await ask();
  expect(response).toMatchObject({ statusCode: 401, headers: { "retry-after": "5" } });
  expect(JSON.stringify([response.headers, await text(response), run.failed.mock.calls])).not.toContain(KEY);
  expect(run.failed.mock.calls).toMatchObject([[{ kind: "auth" }]]);
});

test("a request past the limit is refused", async () => {
  const { server, ask } = await relayed(["Hello."]);
  const status = await ask(undefined, { body: Buffer.alloc(129 * 2 ** 20) }).then(
    ({ statusCode }) => statusCode,
    // The refusal may overtake the upload.
    () => 413,
  );
  expect([status, server.requests.length]).toEqual([413, 0]);
  expect((await ask()).statusCode).toBe(200);
});

test("a CLI that stops reading stops the vendor, and the run's end hangs up and counts what was used", async () => {
  const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
  const delta = event({ type: "content_block_delta", delta: { text: "x".repeat(2 ** 16) } });
  let [sent, isClosed] = [0, false];
  const endpoint = await vendor((_request, response) => {
    const write = () => {
      do sent += delta.length;
      while (response.write(delta));
    };
    response.write(event({ type: "message_start", message: { usage: { input_tokens: 9 } } }));
    response.on("drain", write).on("close", () => (isClosed = true));
    write();
  });
  const { run, endRun, ask } = await relayTo(endpoint);
  (await ask()).on("error", () => {});
  const polled = [];
  await vi.waitUntil(() => polled.push(sent) > 1 && polled.at(-2) === sent, { interval: 300, timeout: 30_000 });
  expect(sent).toBeLessThan(64 * 2 ** 20);
  expect(isClosed).toBe(false);
  endRun();
  expect(run.spent.mock.calls).toMatchObject([[{ usage: { inputTokens: 9 } }]]);
  await vi.waitUntil(() => isClosed, 30_000);
  expect(run.failed).not.toHaveBeenCalled();
});

test("it goes through the host's proxy", async () => {
  const seen = [];
  const proxy = await vendor((incoming, response) => {
    seen.push([incoming.url, incoming.headers["x-api-key"]]);
    response.writeHead(529).end("{}");
  });
  vi.stubEnv("http_proxy", proxy).stubEnv("no_proxy", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { ask } = await relayTo("http://vendor.invalid/api");
  expect((await ask()).statusCode).toBe(529);
  expect(seen).toEqual([["http://vendor.invalid/api/v1/messages", KEY]]);
});

describe("a request that a model took is charged", () => {
  const body = JSON.stringify({ model: "scripted", stream: true, messages: [], padding: "word ".repeat(800) });
  const promptTokens = Math.ceil(body.length / 4);

  test.each(Object.entries(PROTOCOLS))(
    "an estimate when its reply is cut off: %s",
    async (protocol, [path, header]) => {
      const { ask, run } = await relayed([{ text: "word ".repeat(80), end: "eof" }]);
      await text(await ask(path, { header, body }));
      // Anthropic has reported the input, and one token of output, as the reply began.
      const estimate =
        protocol === "anthropic"
          ? { inputTokens: 0, outputTokens: 99 }
          : { inputTokens: promptTokens, outputTokens: 100 };
      expect(run.spent.mock.calls).toMatchObject([[{ estimate }]]);
    },
  );

  test("its prompt when the run ends before any reply, with an image at a fixed size", async () => {
    const { ask, run, server, endRun } = await relayed([{ delayMs: Infinity }]);
    void server.nextRequest().then(endRun);
    const image = `data:image/png;base64,${"A".repeat(1e6)}`;
    await ask("/responses", { body: body.replace("{", `{"image":"${image}",`) }).catch(() => {});
    expect(run.spent.mock.calls).toMatchObject([
      [{ estimate: { inputTokens: expect.closeTo(promptTokens + 1500, -2) } }],
    ]);
  });

  test("an estimate when a reply that is not streamed is cut off", async () => {
    const { ask, run } = await relayTo(
      await vendor((_, response) => {
        response.setHeader("content-type", "application/json");
        response.write('{"type":"message","content":[', () => response.socket.destroySoon());
      }),
    );
    await ask("/v1/messages", { body })
      .then(text)
      .catch(() => {});
    expect(run.spent.mock.calls).toMatchObject([[{ estimate: { inputTokens: promptTokens } }]]);
  });

  test("what LiteLLM states in its header, with no estimate on top", async () => {
    const reply = { choices: [{ message: { content: "Hi." }, finish_reason: "stop" }] };
    const { ask, run } = await relayed([{ raw: { body: reply, headers: { "x-litellm-response-cost": "0.25" } } }]);
    await text(await ask("/chat/completions", { body }));
    expect(run.spent.mock.calls).toMatchObject([[{ costUsd: 0.25, estimate: undefined }]]);
  });

  test("what a compaction reports, and a search as an estimate", async () => {
    const usage = { input_tokens: 900, output_tokens: 50 };
    const { ask, run } = await relayTo(
      await vendor((_, response) => {
        response.setHeader("content-type", "application/json");
        response.end(JSON.stringify({ object: "response.compaction", output: [], usage }));
      }),
    );
    for (const path of ["/responses/compact", "/alpha/search"]) await text(await ask(path));
    await vi.waitUntil(() => run.spent.mock.calls.length === 2);
    expect(run.spent.mock.calls).toMatchObject([
      [{ usage: { inputTokens: 900, outputTokens: 50 }, estimate: undefined }],
      [{ estimate: { webSearches: 1 } }],
    ]);
  });
});

test("tells a refusal's limits before the refusal, and nothing of a token count's", async () => {
  const headers = limitHeaders("anthropic", 0);
  const { run, ask } = await relayTo(await vendor((_, response) => response.writeHead(429, headers).end("{}")));
  await text(await ask("/v1/messages/count_tokens"));
  await text(await ask());
  expect(run.announced.mock.calls).toMatchObject([[[{ name: "requests", usedFraction: 1 }], KEY, "scripted"]]);
  expect(run.announced).toHaveBeenCalledBefore(run.refused);
});
