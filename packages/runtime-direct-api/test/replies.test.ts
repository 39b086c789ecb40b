import Anthropic from "@anthropic-ai/sdk";
import type { AgentEvent } from "@understudy/core";
import type { ScriptedReply } from "@understudy/testing";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  eventsOf,
  FORMATS,
  type Format,
  failureOf,
  KEY,
  read,
  runtimeAt,
  SSE_HEADERS,
  scripted,
  staged,
  streamOf,
} from "./formats.ts";

const request = { prompt: "Hi", tools: { read } };
const CALLS = ["a", "ü"].map((path) => ({ name: "read", input: { path } }));
const WORKING: ScriptedReply = { reasoning: "Hmm 🤔", text: ["Let me ", "lóok\n"], call: CALLS };

const candidate = (parts: object[], finishReason?: string) => ({ candidates: [{ content: { parts }, finishReason }] });
const completed = (...output: object[]) => ({ type: "response.completed", response: { output } });
const message = (part: object, phase?: string) => ({ type: "message", phase, content: [part] });

async function replyTo(format: Format, ...replies: (string | ScriptedReply)[]) {
  const { runtime, requests } = await staged(format, replies);
  return { response: runtime.execute(request), requests };
}

describe("what goes back with a tool's result", () => {
  it("to Anthropic is the message as Anthropic's own SDK rebuilds it", async () => {
    const block = (index: number, content_block: object, ...deltas: object[]) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
    const events = [
      { type: "message_start", message: { role: "assistant", content: [], usage: { input_tokens: 1 } } },
      ...block(
        0,
        { type: "thinking", thinking: "", signature: "" },
        ...["Hm", "m"].map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature: "signed" },
      ),
      { type: "ping" },
      ...block(1, { type: "redacted_thinking", data: "sealed" }),
      ...block(2, { type: "text", text: "" }, { type: "text_delta", text: "Looking." }),
      ...block(
        3,
        { type: "tool_use", id: "toolu_1", name: "read", input: {} },
        ...["", '{"path"', ':"a"}'].map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ),
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 2 } },
      { type: "message_stop" },
    ];
    const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
    const reply = { raw: { headers: SSE_HEADERS, body } };
    const { runtime, server, requests } = await staged("anthropic", [reply, reply, "Done"]);
    const sdk = new Anthropic({ baseURL: server.url, apiKey: KEY, authToken: null });
    const { content } = await sdk.messages.stream({ model: "any", max_tokens: 9, messages: [] }).finalMessage();
    await runtime.execute(request);
    expect(content).toHaveLength(4);
    expect((requests[2].body.messages as unknown[]).slice(1)).toEqual([
      { role: "assistant", content },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: "toolu_1", content: "contents of a", is_error: false }],
      },
    ]);
  });

  it("to OpenAI is its encrypted reasoning, with nothing stored", async () => {
    const sealed = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };
    const call = { type: "function_call", id: "fc_1", call_id: "call_1", name: "read", arguments: '{"path":"a"}' };
    const reply = streamOf(completed(sealed, { type: "reasoning", id: "rs_2", summary: [] }, call));
    const { response, requests } = await replyTo("responses", reply, "Done");
    await response;
    expect(requests[1]?.body).toMatchObject({
      store: false,
      include: ["reasoning.encrypted_content"],
      input: [{}, sealed, call, { type: "function_call_output", call_id: "call_1", output: "contents of a" }],
    });
  });

  it("to Gemini is each signed part as it came", async () => {
    const signed = [
      { text: "", thoughtSignature: "one" },
      { functionCall: { name: "read", args: { path: "a" } }, thoughtSignature: "two" },
    ];
    const reply = streamOf(candidate([{ text: "Look" }]), candidate([{ text: "ing" }]), candidate(signed, "STOP"));
    const { response, requests } = await replyTo("gemini", reply, "Done");
    await response;
    expect((requests[1].body.contents as unknown[]).slice(1)).toEqual([
      { role: "model", parts: [{ text: "Looking" }, ...signed] },
      { role: "user", parts: [{ functionResponse: { name: "read", response: { output: "contents of a" } } }] },
    ]);
  });
});

describe("a failure inside a 200", () => {
  const stopped = (stop_reason: string) => streamOf({ type: "message_delta", delta: { stop_reason } });
  const bareError = JSON.stringify({ error: { code: 503, message: "Later", status: "UNAVAILABLE" } }, null, 2);
  it.each<[Format, string, ScriptedReply]>([
    ["anthropic", "context_overflow", stopped("model_context_window_exceeded")],
    ["anthropic", "protocol", stopped("pause_turn")],
    ["responses", "rate_limited", streamOf({ type: "error", code: "rate_limit_exceeded", message: "Slow" })],
    [
      "responses",
      "billing",
      streamOf({ type: "response.failed", response: { error: { code: "insufficient_quota" } } }),
    ],
    ["responses", "refused", streamOf(completed(message({ type: "refusal", refusal: "No." })))],
    ["gemini", "refused", streamOf({ promptFeedback: { blockReason: "OTHER" } })],
    ["gemini", "refused", streamOf(candidate([{ text: "Part" }], "RECITATION"))],
    ["gemini", "refused", streamOf(candidate([{ text: "Part" }], "PROHIBITED_CONTENT"))],
    ["gemini", "protocol", streamOf(candidate([{ text: "Part" }], "MALFORMED_FUNCTION_CALL"))],
    ["gemini", "protocol", streamOf(candidate([{ text: "Part" }], "CONTINUATION"))],
    ["gemini", "overloaded", { raw: { headers: SSE_HEADERS, body: `data: {}\r\n\r\n${bareError}` } }],
  ])("from %s is %s (%#)", async (format, kind, reply) => {
    const error = await failureOf((await replyTo(format, reply)).response);
    expect(error.kind).toBe(kind);
    expect(error.message).not.toMatch(/without an answer|ended before/);
  });
});

describe("the answer", () => {
  const text = (text: string) => ({ type: "output_text", text });
  it.each<[Format, string, ScriptedReply]>([
    ["responses", "commentary", streamOf(completed(message(text("Wait"), "commentary"), message(text("OK"))))],
    [
      "responses",
      "no stream",
      { raw: { body: { object: "response", status: "completed", output: [message(text("OK"))] } } },
    ],
    [
      "anthropic",
      "no stream",
      { raw: { body: { type: "message", content: [{ text: "OK" }], stop_reason: "end_turn" } } },
    ],
    ["gemini", "no stream", { raw: { body: [candidate([{ text: "O" }]), candidate([{ text: "K" }], "STOP")] } }],
  ])("is found on %s with %s", async (format, _name, reply) => {
    expect((await (await replyTo(format, reply)).response).text).toBe("OK");
  });

  it.each<[Format, object]>([
    ["anthropic", { cacheWriteTokens: 10 }],
    ["responses", { reasoningTokens: 12 }],
    ["gemini", { reasoningTokens: 12 }],
  ])("from %s has totals that include %j", async (format, part) => {
    const usage = { inputTokens: 100, outputTokens: 30, ...part };
    expect((await (await replyTo(format, { text: "OK", usage })).response).usage).toMatchObject(usage);
  });
});

describe.each(FORMATS)("the %s decoder", (format) => {
  /** The bytes of each reply to a real run. */
  async function recorded(replies: ScriptedReply[]): Promise<string[]> {
    const { server, runtime, requests } = await staged(format, ["OK"]);
    await runtime.execute(request);
    const [{ path, body }] = requests;
    server.play(replies);
    const bodies: string[] = [];
    for (const _reply of replies) {
      bodies.push(await (await fetch(server.url + path, { method: "POST", body: JSON.stringify(body) })).text());
    }
    return bodies;
  }

  /** A socket joins small writes, so only a dispatcher can deliver exactly these pieces. */
  async function decoded(baseUrl: string, replies: Buffer[][]) {
    const sent: string[] = [];
    const controller = { pause() {}, resume() {}, abort() {} };
    function dispatch({ body }, handler): boolean {
      const pieces = replies[sent.push(body) - 1] ?? [];
      handler.onRequestStart(controller);
      handler.onResponseStart(controller, 200, SSE_HEADERS);
      void (async () => {
        for (const piece of pieces) handler.onResponseData(controller, await piece);
        handler.onResponseEnd();
      })();
      return true;
    }
    const runtime = runtimeAt(format, baseUrl, { dispatcher: { dispatch } });
    const events = await eventsOf(runtime.stream({ ...request, patience: { afterOutputMs: 0 } }));
    return { sent, events: events.map(withoutTimes) };
  }

  function withoutTimes(event: AgentEvent): unknown {
    if (event.type === "run-end") return event.response?.text ?? event.error?.kind;
    return event.type === "attempt-end" ? event.type : event;
  }

  function cut(bytes: Buffer, sizes: number[]): Buffer[] {
    const pieces: Buffer[] = [];
    for (let start = 0; start < bytes.length; start += pieces.at(-1)?.length ?? 0) {
      pieces.push(bytes.subarray(start, start + (sizes[pieces.length % sizes.length] ?? 1)));
    }
    return pieces;
  }

  it.each([
    ["Done ✓", { text: ["Done ", "✓"] }],
    ["overloaded", { text: "Part", error: "overloaded" }],
    ["protocol", { text: "Part", end: "eof" }],
  ] as const)("reaches %j by the same events however the bytes are split", async (outcome, last) => {
    const { url } = await scripted(["Unused"]);
    const bodies = await recorded([WORKING, last]);
    const expected = await decoded(
      url,
      bodies.map((body) => [Buffer.from(body)]),
    );
    expect([expected.sent.length, expected.events.at(-1)]).toEqual([2, outcome]);

    const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 400 })), {
      minLength: 1,
    });
    const opening = fc.constantFrom("", "\ufeff", ": keep-alive\n\n");
    const holds = async (sizes: number[], opening: string, lineEnd: string) => {
      const respelled = bodies.map((body) => Buffer.from((opening + body).replace(/\r?\n/g, lineEnd)));
      const replies = respelled.map((bytes) => cut(bytes, sizes));
      expect(await decoded(url, replies)).toEqual(expected);
    };
    const property = fc.asyncProperty(sizes, opening, fc.constantFrom("\n", "\r\n", "\r"), holds);
    await fc.assert(property, { seed: 1, numRuns: 40, examples: [[[1], "\ufeff", "\r\n"]] });
  });

  it("never crashes on a field of the wrong type", async () => {
    const { url } = await scripted(["Unused"]);
    const [working = "", done = ""] = await recorded([WORKING, { text: "Done" }]);
    const holds = async (place: number, wrong: unknown) => {
      let seen = 0;
      const spoil = (json: string) =>
        JSON.stringify(JSON.parse(json, (_key, value) => (seen++ === place ? wrong : value)));
      const spoiled = working.replace(/(?<=^data: )\{.*/gm, spoil);
      const { events } = await decoded(url, [[Buffer.from(spoiled)], [Buffer.from(done)]]);
      expect(["Done", "Let me lóok\n", "protocol", "Let me ", "lóok\n"]).toContain(events.at(-1));
    };
    const wrong = fc.constantFrom(null, 7, true, [], [null], {});
    await fc.assert(fc.asyncProperty(fc.nat(250), wrong, holds), { seed: 1, numRuns: 200 });
  });
});
