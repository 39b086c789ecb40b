import { GoogleGenAI } from "@google/genai";
import { describe, expect, it, vi } from "vitest";
import { eventsOf, failureOf, joined, KEY, read, staged, streamOf } from "./formats.ts";

const prompt = "Hi";

it("a reply that failed Anthropic's schema enforcement is discarded, and its calls are not run", async () => {
  const { runtime } = await staged("anthropic", [
    streamOf(
      {
        type: "content_block_start",
        index: 0,
        content_block: { type: "tool_use", id: "a", name: "read", input: { path: "a" } },
      },
      { type: "message_delta", delta: { stop_reason: "schema_enforcement_failed" } },
      { type: "message_stop" },
    ),
    "Done",
  ]);
  const execute = vi.fn(() => "");
  const error = await failureOf(runtime.execute({ prompt, tools: { read: { ...read, execute } } }));
  expect(error).toMatchObject({ scope: "request", message: expect.stringContaining("schema_enforcement_failed") });
  expect(execute).not.toHaveBeenCalled();
});

describe("Gemini's CONTINUATION", () => {
  const piece = (part: object, continuationToken?: string) =>
    streamOf({
      candidates: [
        { content: { parts: [part] }, finishReason: continuationToken ? "CONTINUATION" : "STOP", continuationToken },
      ],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 },
    });

  it("is carried on as Google's SDK does it, into one answer with every request's usage", async () => {
    const script = [piece({ text: "One, " }, "t1"), piece({ text: "two, " }, "t2"), piece({ text: "three." })];
    const { runtime, server, requests } = await staged("gemini", script);
    const run = runtime.stream({ prompt });
    expect(joined(await eventsOf(run), "text-delta")).toBe("One, two, three.");
    expect(await run.response).toMatchObject({
      text: "One, two, three.",
      usage: { inputTokens: 30, outputTokens: 15 },
    });

    const sent = () => requests.map(({ body: { contents, continuationToken } }) => ({ contents, continuationToken }));
    const ours = sent();
    server.play(script);
    const { models } = new GoogleGenAI({ apiKey: KEY, httpOptions: { baseUrl: server.url } });
    for await (const _ of await models.generateContentStream({ model: "gemini-3.8-flash", contents: prompt }));
    expect(ours).toEqual(sent());
  });

  it("goes back as one turn when it ends in a call", async () => {
    const call = { functionCall: { name: "read", args: { path: "a" } } };
    const { runtime, requests } = await staged("gemini", [piece({ text: "Looking." }, "t1"), piece(call), "Done"]);
    await runtime.execute({ prompt, tools: { read } });
    expect(requests[2]?.body).toMatchObject({ contents: [{}, { parts: [{ text: "Looking." }, call] }, {}] });
    expect(requests[2]?.body).not.toHaveProperty("continuationToken");
  });

  it("ends when the token repeats, or the reply never finishes", async () => {
    for (const [token, sent] of [
      [() => "same", 2],
      [(index: number) => `t${index}`, 33],
    ] as const) {
      const { runtime, requests } = await staged("gemini", (_, index) => piece({ text: "More." }, token(index)));
      expect(await failureOf(runtime.execute({ prompt }))).toMatchObject({ kind: "protocol", scope: "request" });
      expect(requests).toHaveLength(sent);
    }
  });
});
