// `ai` 7 needs Node 22, so these run with the real tests, on Node 24.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { toLanguageModel } from "@understudy/ai-sdk";
import { failover } from "@understudy/failover";
import { claude, codex } from "@understudy/runtime-bespoke";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { type ScriptedTurn, type ServerScript, scriptedRuntime, scriptedServer } from "@understudy/testing";
import { generateText, Output, streamText, tool } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { scratch } from "../../../test/real/harness.ts";

const prompt = "What is the answer?";
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

function dyingChain(first: ScriptedTurn = {}, answer = ["The answer ", "is 42."]) {
  return failover([
    scriptedRuntime([{ text: "The answer is", usage: { inputTokens: 5 }, error: "network", ...first }], {
      id: "first",
    }),
    scriptedRuntime([{ text: answer, usage: { inputTokens: 7 } }], { id: "second", model: "small" }),
  ]);
}

async function serve(script: ServerScript): Promise<string> {
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  return server.url;
}

test("the real Claude Code edits and stops, and streamText gets Codex's answer alone", async () => {
  const { home, workspace } = scratch();
  vi.stubEnv("HOME", home);
  const edit = { text: "Let me write it down.", call: { shell: "echo 42 >> answer.txt" } };
  const chain = failover([
    claude({ baseUrl: await serve([edit, { error: "billing" }]), apiKey: "dummy-key" }),
    codex({ baseUrl: `${await serve(["It is 42."])}/v1`, apiKey: "dummy-key" }),
  ]);
  const result = streamText({ model: toLanguageModel(chain, { cwd: workspace }), prompt });
  expect(await collect(result.textStream)).toEqual(["It is 42."]);
  expect(await result.toolCalls).toMatchObject([{ toolName: "Bash", providerExecuted: true }]);
  expect(await result.usage).toMatchObject({ inputTokens: 200, outputTokens: 40 });
  expect(readFileSync(join(workspace, "answer.txt"), "utf8")).toBe("42\n");
});

describe.each([
  ["generateText", generateText],
  ["streamText", streamText],
] as const)("%s", (_name, start) => {
  const call = async (options: Parameters<typeof generateText>[0]) => (start as typeof generateText)(options);

  test("text abandoned in a failover is not in the answer, and both attempts are counted", async () => {
    const result = await call({ model: toLanguageModel(dyingChain()), prompt });
    expect(await result.text).toBe("The answer is 42.");
    expect(await result.usage).toMatchObject({ inputTokens: 12, outputTokens: undefined });
    expect((await result.response).modelId).toBe("small");
    expect((await result.providerMetadata)?.understudy).toMatchObject({
      runtime: "second",
      attempts: [{ outcome: "failed" }, { outcome: "succeeded" }],
    });
  });

  test("usage is split as the SDK counts it", async () => {
    const usage = {
      inputTokens: 100,
      cacheReadTokens: 60,
      cacheWriteTokens: 10,
      outputTokens: 30,
      reasoningTokens: 12,
    };
    const result = await call({
      model: toLanguageModel(scriptedRuntime([{ reasoning: "Hm.", text: "42", usage }])),
      prompt,
    });
    expect(await result.reasoningText).toBe("Hm.");
    expect(await result.usage).toMatchObject({
      totalTokens: 130,
      inputTokenDetails: { noCacheTokens: 30, cacheReadTokens: 60, cacheWriteTokens: 10 },
      outputTokenDetails: { textTokens: 18, reasoningTokens: 12 },
    });
  });

  test("structured output survives a failover and a code fence, even with liveText", async () => {
    const chain = dyingChain({ text: '{"answer": 4' }, ["Here:\n```json\n", '{"answer": 42}\n```']);
    const output = Output.object({ schema: z.object({ answer: z.number() }) });
    const result = await call({ model: toLanguageModel(chain, { liveText: true }), prompt, output });
    expect(await result.output).toEqual({ answer: 42 });
  });

  test.each([
    ["json", Output.json(), '{"any":[1]}', { any: [1] }],
    ["array", Output.array({ element: z.number() }), '{"elements":[4,2]}', [4, 2]],
    ["choice", Output.choice({ options: ["yes", "no"] }), '{"result":"no"}', "no"],
  ])("Output.%s works on an HTTP runtime", async (_kind, output, reply, expected) => {
    const model = toLanguageModel(openaiCompat({ baseUrl: await serve([reply]), model: "local" }));
    expect(await (await call({ model, prompt, output })).output).toEqual(expected);
  });

  test("ignored settings and the runtime's warnings are reported", async () => {
    const model = toLanguageModel(scriptedRuntime(["42"], { permission: "read-only" }), { permission: "full-access" });
    const tools = { clock: tool({ inputSchema: z.object({}) }) };
    expect(await (await call({ model, prompt, temperature: 0, tools })).warnings).toMatchObject([
      { type: "unsupported", feature: "temperature" },
      { type: "unsupported", feature: "tools" },
      { type: "other", message: expect.stringContaining("read-only") },
    ]);
  });

  test("the runtime's tool calls are shown, not run again, and reach the next turn", async () => {
    const execute = vi.fn(() => "sent");
    const send = { description: "Sends mail.", input: z.object({ to: z.string() }), execute };
    const first = scriptedRuntime([{ toolCalls: [{ name: "edit", unfinished: true }], error: "crashed" }], {
      id: "first",
    });
    const second = scriptedRuntime([{ toolCalls: [{ name: "send", input: { to: "ops" } }], text: "Done." }, "Yes."]);
    const model = toLanguageModel(failover([first, second]), { tools: { send } });
    const result = await call({ model, prompt });
    expect(await result.content).toMatchObject([
      { type: "tool-call", toolName: "edit", providerExecuted: true },
      { type: "tool-error", toolName: "edit" },
      { type: "tool-call", toolName: "send", input: { to: "ops" } },
      { type: "tool-result", toolName: "send", output: "sent" },
      { type: "text", text: "Done." },
    ]);
    const earlier = (await result.response).messages;
    const messages = [
      { role: "user" as const, content: prompt },
      ...earlier,
      { role: "user" as const, content: "Sent?" },
    ];
    expect(await (await call({ model, messages })).text).toBe("Yes.");
    expect(second.requests[1]?.history[1]?.text).toContain('[send returned "sent"]');
    expect(execute).toHaveBeenCalledOnce();
  });
});

describe("the request", () => {
  test("carries the system prompt, history, images, text files, effort and settings", async () => {
    const runtime = scriptedRuntime(["A dot."]);
    const png = new Uint8Array([137, 80, 78, 71, 13, 10, 26, 10]);
    await generateText({
      model: toLanguageModel(runtime, { tenant: "acme", system: "Be brief.", effort: "low" }),
      system: "Be kind.",
      reasoning: "xhigh",
      messages: [
        { role: "user", content: "Hello" },
        { role: "assistant", content: "Hi" },
        {
          role: "user",
          content: [
            { type: "text", text: "What is this?" },
            { type: "file", data: png, mediaType: "image/png" },
            { type: "file", data: Buffer.from("\uFEFFcafé").toString("base64"), mediaType: "text/plain" },
          ],
        },
      ],
    });
    expect(runtime.requests).toMatchObject([
      {
        prompt: "What is this?\n[Image]\ncafé",
        system: "Be brief.\n\nBe kind.",
        history: [
          { role: "user", text: "Hello" },
          { role: "assistant", text: "Hi" },
        ],
        images: [{ data: png, mediaType: "image/png" }],
        effort: "xhigh",
        tenant: "acme",
      },
    ]);
  });

  test.each(["text", "text/*", "TEXT/Plain"])("reads a file whose mediaType is %s", async (mediaType) => {
    const runtime = scriptedRuntime(["OK"]);
    const png = new Uint8Array([137, 80, 78, 71, 13, 10, 26, 10]);
    const content = [
      { type: "file", data: Buffer.from("café"), mediaType },
      { type: "file", data: png, mediaType: "image" },
    ] as const;
    await generateText({ model: toLanguageModel(runtime), messages: [{ role: "user", content: [...content] }] });
    expect(runtime.requests).toMatchObject([{ prompt: "café\n[Image]", images: [{ mediaType: "image/png" }] }]);
  });

  test.each([
    ["unsupported", { role: "user", content: [{ type: "file", data: new Uint8Array(4), mediaType: "image/*" }] }],
    [
      "unsupported",
      { role: "user", content: [{ type: "file", data: new Uint8Array(4), mediaType: "application/pdf" }] },
    ],
    ["invalid_request", { role: "assistant", content: "The answer is" }],
  ])("is refused as %s rather than altered", async (kind, last) => {
    const messages = [{ role: "user", content: prompt }, last] as never;
    await expect(generateText({ model: toLanguageModel(scriptedRuntime(["42"])), messages })).rejects.toMatchObject({
      kind,
    });
  });
});

describe("the SDK's retries", () => {
  const editsThenFails = () => scriptedRuntime([{ toolCalls: [{ name: "edit" }], error: "rate_limited" }]);

  test("maxRetries does not repeat a run", async () => {
    const runtime = editsThenFails();
    const result = generateText({ model: toLanguageModel(runtime), prompt, maxRetries: 3 });
    await expect(result).rejects.toMatchObject({ kind: "rate_limited", sideEffects: true });
    expect(runtime.requests).toHaveLength(1);
  });

  test("streamRetries and onError do not repeat a run that changed something", async () => {
    const runtime = editsThenFails();
    const onError = vi.fn(() => ({ retry: true as const }));
    const result = streamText({ model: toLanguageModel(runtime), prompt, streamRetries: 2, onError });
    await expect(collect(result.textStream)).rejects.toMatchObject({ kind: "rate_limited", sideEffects: true });
    expect(onError).not.toHaveBeenCalled();
    expect(runtime.requests).toHaveLength(1);
  });

  test("streamRetries may repeat one that changed nothing", async () => {
    const runtime = scriptedRuntime([{ text: "The ans", error: "network" }, "42"]);
    expect(await streamText({ model: toLanguageModel(runtime), prompt, streamRetries: 1, onError() {} }).text).toBe(
      "42",
    );
  });
});

describe("liveText", () => {
  test("streams each chunk, and fails over while nothing has been shown", async () => {
    const result = streamText({ model: toLanguageModel(dyingChain({ text: [] }), { liveText: true }), prompt });
    expect(await collect(result.textStream)).toEqual(["The answer ", "is 42."]);
  });

  test("fails rather than glue a second answer to abandoned text", async () => {
    const errors: unknown[] = [];
    const model = toLanguageModel(dyingChain(), { liveText: true });
    const result = streamText({ model, prompt, onError: ({ error }) => void errors.push(error) });
    expect(await collect(result.textStream)).toEqual(["The answer is"]);
    expect(errors).toMatchObject([{ kind: "network", runtime: "first" }]);
  });
});

describe("abort", () => {
  async function abortOnceStarted(runtime: ReturnType<typeof scriptedRuntime>, abort: () => unknown) {
    await vi.waitFor(() => expect(runtime.requests).toHaveLength(1), 10_000);
    await abort();
  }

  test("generateText rejects with the signal's reason", async () => {
    const runtime = scriptedRuntime([{ stall: true }]);
    const controller = new AbortController();
    const result = generateText({ model: toLanguageModel(runtime), prompt, abortSignal: controller.signal });
    await abortOnceStarted(runtime, () => controller.abort());
    await expect(result).rejects.toMatchObject({ name: "AbortError" });
    expect(runtime.requests[0]?.signal.aborted).toBe(true);
  });

  test("streamText ends with an abort part", async () => {
    const runtime = scriptedRuntime([{ stall: true }]);
    const controller = new AbortController();
    const parts = collect(
      streamText({ model: toLanguageModel(runtime), prompt, abortSignal: controller.signal }).fullStream,
    );
    await abortOnceStarted(runtime, () => controller.abort());
    expect((await parts).at(-1)?.type).toBe("abort");
    expect(runtime.requests[0]?.signal.aborted).toBe(true);
  });

  test("cancelling the model's stream stops a silent run", async () => {
    const runtime = scriptedRuntime([{ stall: true }]);
    const { stream } = await toLanguageModel(runtime).doStream({
      prompt: [{ role: "user", content: [{ type: "text", text: prompt }] }],
    });
    await abortOnceStarted(runtime, () => stream.cancel());
    expect(runtime.requests[0]?.signal.aborted).toBe(true);
  });
});
