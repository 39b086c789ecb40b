import { openaiCompat, type PresetId } from "@understudy/runtime-openai-compat";
import type { ServerScript } from "@understudy/testing";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ThinkTags } from "../src/chat/think-tags.ts";
import { Reply } from "../src/turn/reply.ts";
import { chunk, eventsOf, failureOf, joined, KEY, read, SSE_HEADERS, scripted, sse, streamOf } from "./servers.ts";

async function play(script: ServerScript, preset?: PresetId) {
  const server = await scripted(script);
  const run = openaiCompat({ preset, baseUrl: server.url, apiKey: KEY }).stream({ prompt: "Hi", tools: { read } });
  const events = await eventsOf(run);
  const echoed = () => (server.requests[1].body.messages as Record<string, unknown>[])[1];
  return { events, response: run.response, echoed, server };
}

const calling = (...deltas: object[]) => deltas.map((delta) => chunk({ tool_calls: [delta] }));
const call = (path: string) => ({ name: "read", arguments: JSON.stringify({ path }) });
const STOP = chunk({}, "stop");

describe("the end of a stream", () => {
  it("stream-ends-without-terminator", async () => {
    const { response } = await play([streamOf(chunk({ role: "assistant", content: "The answer is" }))]);
    expect(await failureOf(response)).toMatchObject({ kind: "protocol", partialText: "The answer is" });
  });

  it.each([
    ["a finish reason alone", streamOf(chunk({ content: "OK" }, "eos"))],
    ["[DONE] alone", streamOf(chunk({ content: "OK" }), "[DONE]", chunk({ content: "late" }))],
    ["a reset after the finish reason", { ...streamOf(chunk({ content: "OK" }, "stop")), end: "reset" as const }],
    ["no last blank line", { raw: { headers: SSE_HEADERS, body: sse(chunk({ content: "OK" }, "stop")).trim() } }],
    [
      "a BOM and CRLF",
      { raw: { headers: SSE_HEADERS, body: `\ufeff${sse(chunk({ content: "OK" }), STOP).replaceAll("\n", "\r\n")}` } },
    ],
    [
      "a whole reply after padding",
      { raw: { body: `\n\n${JSON.stringify({ choices: [{ message: { content: "OK" } }] })}` } },
    ],
  ])("is complete with %s", async (_name, reply) => {
    expect((await (await play([reply])).response).text).toBe("OK");
  });

  it.each([
    [{ error: { code: 429, message: "Slow" }, ...chunk({}, "error") }, "rate_limited"],
    [{ x_groq: { error: "The model is at capacity" } }, "overloaded"],
    [chunk({}, "error"), "overloaded"],
    [chunk({}, "insufficient_system_resource"), "overloaded"],
    [{ base_resp: { status_code: 1008, status_msg: "insufficient balance" } }, "billing"],
    [{ error: "Something new" }, "protocol"],
    [chunk({}, "content_filter"), "refused"],
    [chunk({ refusal: "" }, "length"), "protocol"],
  ])("fails on %j", async (last, kind) => {
    const { response } = await play([streamOf(chunk({ content: "Part" }), last, "[DONE]")]);
    expect(await failureOf(response)).toMatchObject({ kind, partialText: "Part" });
  });

  it("warns once about events that it cannot read", async () => {
    const { response } = await play([streamOf("junk", "[1]", { novel: true }, chunk({ content: "OK" }, "stop"))]);
    expect(await response).toMatchObject({ text: "OK", warnings: [{ code: "unknown_output" }] });
  });
});

describe("tool calls", () => {
  it("tool-call-deltas-without-index", async () => {
    const signed = { extra_content: { google: { thought_signature: "sig-1" } } };
    const deltas = calling(
      { id: "call_a", type: "function", function: { name: "read", arguments: '{"path":' }, ...signed },
      { function: { arguments: '"a.txt"}' } },
      { id: "call_b", type: "function", function: call("b.txt") },
    );
    const { response, echoed } = await play([streamOf(...deltas, STOP, "[DONE]"), "Done"]);
    expect((await response).toolCalls).toMatchObject([
      { id: "call_a", name: "read", input: { path: "a.txt" } },
      { id: "call_b", name: "read", input: { path: "b.txt" } },
    ]);
    expect(echoed()).toMatchObject({ tool_calls: [signed, { id: "call_b" }] });
  });

  it.each([
    [
      "index 0 for both",
      [
        { index: 0, id: "x", function: call("a") },
        { index: 0, id: "y", function: call("b") },
      ],
    ],
    [
      "index 0 and no ids",
      [
        { index: 0, function: call("a") },
        { index: 0, function: call("b") },
      ],
    ],
    [
      "one id for both",
      [
        { index: 0, id: "x", function: call("a") },
        { index: 1, id: "x", function: call("b") },
      ],
    ],
    ["arguments as objects", ["a", "b"].map((path) => ({ function: { name: "read", arguments: { path } } }))],
    [
      "interleaved fragments",
      [
        { index: 0, id: "x", function: { name: "read", arguments: '{"path":' } },
        { index: 1, id: "y", function: { name: "read", arguments: '{"path":' } },
        { index: 0, id: "", function: { name: "read", arguments: '"a"}' } },
        { index: 1, id: "y", function: { arguments: '"b"}' } },
      ],
    ],
  ])("are told apart with %s", async (_name, deltas) => {
    const { response, server } = await play([streamOf(...calling(...deltas), STOP), "Done"]);
    expect(server.requests[1]?.toolResults).toEqual(["contents of a", "contents of b"]);
    expect(new Set((await response).toolCalls.map(({ id }) => id)).size).toBe(2);
  });

  it("with broken JSON get an error, and go back in a form that the server accepts", async () => {
    const broken = calling({ id: "x", function: { name: "read", arguments: '{"path' } });
    const { echoed, server } = await play([streamOf(...broken, STOP), "Done"]);
    expect(server.requests[1]?.toolResults).toEqual(["Error: The arguments for read are not valid JSON."]);
    expect(echoed()).toMatchObject({ tool_calls: [{ function: { arguments: "{}" } }] });
  });

  it("are not run from a reply that was cut short, or past the limit", async () => {
    const many = Array.from({ length: 513 }, (_, index) => ({ index, function: call("a") }));
    for (const reply of [
      streamOf(...calling(...many.slice(-1)), chunk({}, "length")),
      streamOf(...calling(...many), STOP),
    ]) {
      const { events, response } = await play([reply]);
      expect(await failureOf(response)).toMatchObject({ kind: "protocol", scope: "request" });
      expect(events.filter(({ type }) => type === "tool-call")).toEqual([]);
    }
  });
});

describe("reasoning", () => {
  const detail = (fields: object) => ({ type: "reasoning.text", index: 0, ...fields });
  const thinking = (text: string) => ({ type: "thinking", thinking: [{ type: "text", text }] });
  it.each([
    ["deepseek", [{ reasoning_content: "Hm" }, { reasoning_content: "m" }], { reasoning_content: "Hmm" }],
    ["groq", [{ reasoning: "Hmm" }], {}],
    [
      "mistral",
      [{ content: [thinking("Hm")] }, { content: [{ ...thinking("m"), signature: "s" }] }],
      { content: [{ ...thinking("Hmm"), signature: "s" }] },
    ],
    [
      "minimax",
      [{ content: "<thi" }, { content: "nk>Hmm</" }, { content: "think>\n" }],
      { content: "<think>Hmm</think>\n" },
    ],
    [
      "openrouter",
      [
        { reasoning: "Hm", reasoning_details: [detail({ text: "Hm" })] },
        { reasoning: "m", reasoning_details: [detail({ text: "m" })] },
        { reasoning_details: [detail({ signature: "s" }), { type: "reasoning.encrypted", data: "d" }] },
      ],
      { reasoning_details: [detail({ text: "Hmm", signature: "s" }), { type: "reasoning.encrypted", data: "d" }] },
    ],
  ] as const)("from %s streams, and goes back as it must", async (preset, deltas, fields) => {
    const first = streamOf(...deltas.map((delta) => chunk(delta)), ...calling({ id: "x", function: call("a") }), STOP);
    const { events, echoed } = await play([first, "Done"], preset);
    expect([joined(events, "reasoning-delta"), joined(events, "text-delta")]).toEqual(["Hmm", "Done"]);
    expect(echoed()).toEqual({ role: "assistant", content: "", tool_calls: expect.any(Array), ...fields });
  });

  it("in tags is parted from the answer the same way however it is split", () => {
    const piece = fc.constantFrom("<think>", "</think>", "<", "</", "think", ">", "<thi", "nk>", " ", "\n", "a");
    const parted = (pieces: string[]) => {
      const reply = new Reply(0);
      const tags = new ThinkTags(reply);
      for (const text of pieces) tags.add(text);
      tags.flush();
      return reply.text;
    };
    const expected = (text: string) => text.replace(/^\s*<think>.*?(?:<\/think>\s*|$)/s, "");
    const holds = (pieces: string[]) => {
      const whole = pieces.join("");
      expect([parted(pieces), parted([...whole])]).toEqual([expected(whole), expected(whole)]);
    };
    fc.assert(fc.property(fc.array(piece), holds), { seed: 1, numRuns: 2000 });
  });
});

describe("usage", () => {
  const counts = { prompt_tokens: 100, completion_tokens: 30, completion_tokens_details: { reasoning_tokens: 20 } };
  it.each([
    [
      "openai",
      { usage: { ...counts, total_tokens: 130, prompt_tokens_details: { cached_tokens: 60 } } },
      { outputTokens: 30, cacheReadTokens: 60 },
    ],
    ["deepseek", { usage: { ...counts, prompt_cache_hit_tokens: 60 } }, { outputTokens: 30, cacheReadTokens: 60 }],
    ["xai", { usage: counts }, { outputTokens: 50 }],
    ["groq", { x_groq: { usage: counts } }, { outputTokens: 30 }],
    [undefined, { usage: { ...counts, total_tokens: 150 } }, { outputTokens: 50 }],
  ] as const)("from %s is the last one seen", async (preset, last, expected) => {
    const early = { ...chunk({ content: "OK" }, "stop"), usage: { prompt_tokens: 100, completion_tokens: 1 } };
    const { response } = await play([streamOf(early, { choices: [], ...last })], preset);
    expect((await response).usage).toEqual({ inputTokens: 100, reasoningTokens: 20, ...expected });
  });

  it("is unknown when none came, and OpenRouter's own charge is the cost", async () => {
    const answer = chunk({ content: "OK" }, "stop");
    expect((await (await play([streamOf(answer)])).response).usage).toEqual({});
    const { response } = await play([streamOf({ ...answer, usage: { ...counts, cost: 0.25 } })], "openrouter");
    expect((await response).costUsd).toBe(0.25);
  });
});
