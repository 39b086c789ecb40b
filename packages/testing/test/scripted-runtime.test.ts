import { defineTool } from "@understudy/core";
import { scriptedRuntime } from "@understudy/testing";
import { expect, test } from "vitest";
import { z } from "zod";

test("plays its turns in order, repeats the last, and records the requests", async () => {
  const runtime = scriptedRuntime([{ error: { kind: "rate_limited", retryAt: 5000 } }, "Second."], { id: "first" });
  await expect(runtime.execute({ prompt: "a" })).rejects.toMatchObject({ kind: "rate_limited", retryAt: 5000 });
  expect(await runtime.execute({ prompt: "b" })).toMatchObject({ text: "Second.", runtime: "first" });
  expect((await runtime.execute({ prompt: "c" })).text).toBe("Second.");
  expect(runtime.requests.map((request) => request.prompt)).toEqual(["a", "b", "c"]);
});

test("gives concurrent calls their own answers", async () => {
  const runtime = scriptedRuntime(({ prompt }, index) => ({ text: prompt, delayMs: 20 - index }));
  const prompts = Array.from({ length: 20 }, (_, index) => `prompt ${index}`);
  const responses = await Promise.all(prompts.map((prompt) => runtime.execute({ prompt })));
  expect(responses.map((response) => response.text)).toEqual(prompts);
});

test("runs the caller's tools, and only reports others", async () => {
  const double = defineTool({ description: "Doubles.", input: z.object({ n: z.number() }), execute: ({ n }) => n * 2 });
  const toolCalls = [
    { name: "double", input: { n: 21 } },
    { name: "Bash", output: "no such file", isError: true },
    { name: "Write", unfinished: true },
  ];
  const response = await scriptedRuntime([{ toolCalls, text: "Done." }]).execute({ prompt: "Go", tools: { double } });
  expect(response.toolCalls).toMatchObject([
    { status: "completed", output: "42" },
    { status: "failed", output: "no such file" },
    { status: "unfinished" },
  ]);
});

test("a failure keeps the text, spend and side effects that came before it", async () => {
  const turn = { toolCalls: [{ name: "Write" }], text: ["Ha", "lf"], usage: { inputTokens: 7 }, costUsd: 0.5 };
  await expect(scriptedRuntime([{ ...turn, error: "billing" }]).execute({ prompt: "Go" })).rejects.toMatchObject({
    kind: "billing",
    partialText: "Half",
    sideEffects: true,
    usage: { inputTokens: 7 },
    costUsd: 0.5,
  });
});

test("a stall lasts until the run times out", async () => {
  const run = scriptedRuntime([{ text: "Hm", stall: true }]).execute({ prompt: "Go", idleTimeoutMs: 20 });
  await expect(run).rejects.toMatchObject({ kind: "timeout" });
});

test("with a provider, it needs that provider's entry in credentials", async () => {
  const runtime = scriptedRuntime(["Hi."], { provider: "openai" });
  const key = { apiKey: "tenant-key" };
  expect((await runtime.execute({ prompt: "Go", credentials: { openai: key } })).text).toBe("Hi.");
  await expect(runtime.execute({ prompt: "Go", credentials: { xai: key } })).rejects.toMatchObject({
    kind: "unavailable",
  });
});

test("an empty script is refused", () => {
  expect(() => scriptedRuntime([])).toThrow("at least one reply");
});
