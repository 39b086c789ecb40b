import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { describe, expect, it } from "vitest";
import { chunk, failureOf, KEY, listen, read, SSE_HEADERS, scripted, sse } from "./servers.ts";

const prompt = "Hi";
const rejection = (message: string, param: string) => ({
  raw: { status: 400, body: { error: { message, type: "invalid_request_error", param } } },
});

it.each([undefined, "high"] as const)("OpenAI's default model gets its tools, at effort %s", async (effort) => {
  const message =
    "Function tools with reasoning_effort are not supported for gpt-5.5 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
  const { url: baseUrl, requests } = await scripted(({ body, tools, toolResults }) => {
    if (tools.length > 0 && body.reasoning_effort !== "none") return rejection(message, "reasoning_effort");
    return tools.length > toolResults.length ? { call: { name: "read", input: { path: "a" } } } : "Done";
  });
  const runtime = openaiCompat({ preset: "openai", baseUrl, apiKey: KEY });
  const response = await runtime.execute({ prompt, effort, tools: { read } });
  expect(response).toMatchObject({ text: "Done", warnings: [{ code: "effort_rejected" }] });
  expect(response.effort).toBeUndefined();
  await runtime.execute({ prompt, effort, tools: { read } });
  await runtime.execute({ prompt, effort });
  expect(requests.map(({ body }) => body.reasoning_effort)).toEqual([effort, "none", "none", "none", "none", effort]);
});

it("a reasoning model on Azure gets its output limit under the name that it takes", async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const { url, requests } = await scripted(({ body }) => (body.max_tokens ? rejection(message, "max_tokens") : "OK"));
  const runtime = openaiCompat({ baseUrl: `${url}/openai/v1`, headers: { "api-key": KEY }, maxOutputTokens: 9 });
  await runtime.execute({ prompt, model: "my-deployment" });
  await runtime.execute({ prompt, model: "my-deployment" });
  expect(requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 9, 9]);
});

describe("Ollama with no model named", () => {
  it("uses its only local chat model", async () => {
    const server = await scripted(["OK"], ["nomic-embed-text:latest", "gpt-oss:120b-cloud", "qwen3:8b"]);
    const { model } = await openaiCompat({ preset: "ollama", baseUrl: server.url }).execute({ prompt });
    expect([model, server.requests[0]?.body.model]).toEqual(["qwen3:8b", "qwen3:8b"]);
  });

  it("names its models when it has several", async () => {
    const server = await scripted(["OK"], ["a:1b", "b:70b"]);
    const error = await failureOf(openaiCompat({ preset: "ollama", baseUrl: server.url }).execute({ prompt }));
    expect(error).toMatchObject({ kind: "model_not_found", message: expect.stringContaining("It has a:1b, b:70b.") });
    expect(server.requests).toEqual([]);
  });
});

describe("a body that is compressed unasked", () => {
  const served = async (status: number, encoding: string, body: Buffer) => {
    const { url } = await listen((_, response) =>
      response.writeHead(status, { "content-encoding": encoding }).end(body),
    );
    return failureOf(openaiCompat({ baseUrl: url }).execute({ prompt }));
  };

  it.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("with %s is classified and quoted", async (encoding, compress) => {
    const body = JSON.stringify({ error: { message: "No credit is left.", code: "credit_balance_exhausted" } });
    const error = await served(429, encoding, compress(body));
    expect(error).toMatchObject({ kind: "billing", message: expect.stringContaining("No credit is left.") });
  });

  it("is judged by its status when it is damaged, empty or vast", async () => {
    for (const body of [
      Buffer.from("\x1f\x8b\x08 no gzip at all"),
      Buffer.alloc(0),
      gzipSync(Buffer.alloc(2 ** 25, " ")),
    ])
      expect(await served(503, "gzip", body)).toMatchObject({ kind: "overloaded" });
  });

  it("streams as it comes, to a reader of any pace", async () => {
    const gzip = createGzip();
    const { url } = await listen((_, response) => {
      gzip.pipe(response.writeHead(200, { ...SSE_HEADERS, "content-encoding": "gzip" }));
      gzip.write(sse(chunk({ content: "First." })));
      gzip.flush();
    });
    const run = openaiCompat({ baseUrl: url }).stream({ prompt });
    for await (const event of run) {
      if (event.type !== "text-delta" || event.text !== "First.") continue;
      gzip.end(sse(chunk({ content: "x".repeat(100) })).repeat(3000) + sse(chunk({}, "stop"), "[DONE]"));
    }
    expect((await run.response).text).toHaveLength(300_006);
  });
});
