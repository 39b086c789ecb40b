import { defineRuntime, type TurnEvent } from "@understudy/core";
import { strictSchema } from "@understudy/core/internal";
import { apiKeyFromEnv, findProvider } from "@understudy/core/provider-env";
import { scriptedRuntime } from "@understudy/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { codesOf, collect, failureOf } from "./collect.ts";

const prompt = "Go.";

describe("bad input fails before anything starts", () => {
  test.each([
    [{ prompt: " \n" }, "The prompt is empty"],
    [{ effort: "hihg" }, 'Unknown effort "hihg". Did you mean "high"? Valid: low, medium, high, xhigh, max.'],
    [{ permission: "root" }, 'Unknown permission "root". Valid: read-only, workspace-write, full-access.'],
    [{ cwd: "/no/such/folder" }, 'cwd "/no/such/folder" does not exist'],
    [{ cwd: import.meta.filename }, "is a file"],
    [{ timeoutMs: Number.NaN }, "timeoutMs must be a number above 0, not NaN"],
    [{ maxCostUsd: "3" }, 'maxCostUsd must be a number above 0, not "3"'],
    [{ patience: { beforeOutput: 1 } }, 'Did you mean "beforeOutputMs"'],
    [{ credentials: { apiKey: "hunter2hunter2" } }, "credentials.apiKey must be exactly one of"],
    [{ credentials: { openai: { apiKey: " " } } }, "credentials.openai must be"],
    [{ history: [{ role: "system", text: "x" }] }, "history[0] must be"],
    [{ images: [{ data: "data:image/png;base64,AA", mediaType: "image/png" }] }, "images[0] must be"],
    [{ tools: { "a b": { description: "", input: z.object({}), execute() {} } } }, 'The name "a b" in tools'],
    [{ mcpServers: { docs: { url: "nope" } } }, "mcpServers.docs must be"],
    [{ output: { type: "object" } }, "output must be a Standard Schema"],
    [{ output: z.date() }, "output cannot be written as JSON Schema"],
    [{ builtinTools: "false" }, "builtinTools must be true or false"],
  ])("case %#", async (fields, message) => {
    const runtime = scriptedRuntime(["Hi."]);
    const error = await failureOf(runtime.execute({ prompt, ...fields }));
    expect(error).toMatchObject({
      kind: "invalid_request",
      scope: "request",
      message: expect.stringContaining(message),
    });
    expect(error.message).not.toContain("hunter2");
    expect(runtime.requests).toHaveLength(0);
  });

  test("a misspelt ceiling is refused when the runtime is made", () => {
    expect(() => scriptedRuntime(["Hi."], { permission: "readonly" })).toThrow('Did you mean "read-only"');
  });
});

describe("permission", () => {
  test.each([
    [undefined, undefined, "workspace-write", []],
    ["full-access", undefined, "workspace-write", []],
    ["read-only", undefined, "read-only", []],
    ["workspace-write", "full-access", "workspace-write", ["permission_narrowed"]],
    [undefined, "full-access", "full-access", []],
  ])("a ceiling of %s and a request for %s give %s", async (ceiling, permission, applied, codes) => {
    const runtime = scriptedRuntime(["Hi."], { permission: ceiling, supports: { files: true } });
    const response = await runtime.execute({ prompt, permission, cwd: import.meta.dirname });
    expect([runtime.requests[0].permission, codesOf(response)]).toEqual([applied, codes]);
  });

  test("with no cwd, a runtime with file tools is read-only", async () => {
    const runtime = scriptedRuntime(["Hi."], { supports: { files: true } });
    await runtime.execute({ prompt, permission: "full-access" });
    expect(runtime.requests[0].permission).toBe("read-only");
  });

  test("a runtime without file tools says that it saw no files", async () => {
    const response = await scriptedRuntime(["Hi."], { supports: { files: false } }).execute({
      prompt,
      cwd: import.meta.dirname,
    });
    expect(codesOf(response)).toEqual(["no_file_access"]);
  });
});

test.each([
  [undefined, ["low"], undefined, []],
  ["max", ["low", "medium", "high"], "high", ["effort_clamped"]],
  ["medium", ["low", "high", "max"], "low", ["effort_clamped"]],
  ["high", [], undefined, ["effort_ignored"]],
])("effort %s on levels %j is applied as %s", async (effort, levels, applied, codes) => {
  const runtime = defineRuntime({
    id: "dial",
    efforts: () => levels,
    async *run(request) {
      yield [];
      return { text: `${request.effort}` };
    },
  });
  const response = await runtime.execute({ prompt, effort });
  expect([response.text, response.effort, codesOf(response)]).toEqual([`${applied}`, applied, codes]);
});

describe("output", () => {
  const output = z.object({ count: z.number() });

  test.each(['{"count":3}', '```json\n{"count":3}\n```', 'Here it is: {"count":3}. Done.'])(
    "reads %j",
    async (text) => {
      const runtime = scriptedRuntime([text]);
      expect((await runtime.execute({ prompt, output })).output).toEqual({ count: 3 });
      expect(runtime.requests[0].prompt).toContain('"required":["count"]');
    },
  );

  test("is repaired once, with no tools and no write access, and both turns are counted", async () => {
    const usage = { inputTokens: 10, outputTokens: 1 };
    const runtime = scriptedRuntime([
      { text: '{"count":"three"}', usage, costUsd: 1 },
      { text: '{"count":3}', usage, costUsd: 2 },
    ]);
    const tools = { send: { description: "", input: z.object({}), execute() {} } };
    const { response, shown } = await collect(runtime.stream({ prompt, output, tools }));
    expect(response).toMatchObject({ output: { count: 3 }, usage: { inputTokens: 20, outputTokens: 2 }, costUsd: 3 });
    expect(shown).toBe('{"count":3}');
    expect(runtime.requests[1]).toMatchObject({ permission: "read-only", tools: undefined });
    expect(runtime.requests[1].prompt).toContain("count: Invalid input");
    expect(response.session.transcript[0].text).toBe(prompt);
  });

  test("fails invalid_output the second time", async () => {
    const runtime = scriptedRuntime(["No JSON."]);
    expect((await failureOf(runtime.execute({ prompt, output }))).kind).toBe("invalid_output");
    expect(runtime.requests).toHaveLength(2);
  });

  test("keeps its type in the response, and is JSON in the event", async () => {
    const run = scriptedRuntime(['"2026-01-01"']).stream({
      prompt,
      output: z.string().transform((text) => new Date(text)),
    });
    expect((await collect(run)).response.output).toBe("2026-01-01T00:00:00.000Z");
    expect((await run.response).output).toBeInstanceOf(Date);
  });

  test("a schema is made strict only when that keeps its meaning", () => {
    const json = (schema) => z.toJSONSchema(schema, { io: "input", target: "draft-07" });
    expect(strictSchema(json(z.object({ list: z.array(z.object({ a: z.string() })) })))).toMatchObject({
      additionalProperties: false,
      properties: { list: { items: { additionalProperties: false } } },
    });
    expect(strictSchema(json(z.object({ a: z.string().optional() })))).toBeUndefined();
    expect(strictSchema(json(z.object({ a: z.record(z.string(), z.number()) })))).toBeUndefined();
  });
});

describe("cost", () => {
  const prices = { m: { input: 2, output: 10, cacheRead: 0.2 } };
  const usage = { inputTokens: 1_000_000, cacheReadTokens: 500_000, outputTokens: 100_000 };

  test("comes from usage and prices, and is unknown without a price", async () => {
    const turns = [{ text: "Hi.", usage }];
    expect((await scriptedRuntime(turns, { model: "m", prices }).execute({ prompt })).costUsd).toBeCloseTo(2.1);
    const unpriced = await scriptedRuntime(turns, { model: "other", prices }).execute({ prompt, maxCostUsd: 1 });
    expect([unpriced.costUsd, codesOf(unpriced)]).toEqual([undefined, ["cost_cap_unenforced"]]);
  });

  test("a spent cap stops the work before its next tool runs", async () => {
    let hasRun = false;
    const runtime = defineRuntime({
      id: "loop",
      model: "m",
      prices,
      async *run() {
        yield { type: "usage", usage };
        yield { type: "tool-call", id: "1", name: "write" };
        hasRun = true;
        return { text: "Done." };
      },
    });
    const error = await failureOf(runtime.execute({ prompt, maxCostUsd: 2 }));
    expect([error.kind, error.costUsd?.toFixed(1), hasRun]).toEqual(["budget_exceeded", "2.1", false]);
  });

  test("a finished answer is kept when it ends over the cap", async () => {
    const response = await scriptedRuntime([{ text: "Hi.", costUsd: 5 }]).execute({ prompt, maxCostUsd: 1 });
    expect([response.text, codesOf(response)]).toEqual(["Hi.", ["cost_cap_exceeded"]]);
  });

  test("a reply whose input spends the cap may finish, and one that calls a tool is the last", async () => {
    function replies(lastEvent: TurnEvent) {
      const report = (requestId: string, inputTokens: number, isPartial: boolean): TurnEvent => ({
        type: "usage",
        requestId,
        isPartial,
        usage: { inputTokens, outputTokens: isPartial ? 0 : 100_000 },
      });
      async function* run() {
        yield [report("1", 0, true), { type: "tool-call", id: "1", name: "read" }, { type: "tool-result", id: "1" }];
        yield report("1", 0, false);
        yield* [report("2", 1e6, true), lastEvent, report("2", 1e6, false)];
        return { text: "Done." };
      }
      return defineRuntime({ id: "loop", model: "m", prices, run }).execute({ prompt, maxCostUsd: 2 });
    }
    expect(await replies({ type: "text-delta", text: "Done." })).toMatchObject({ text: "Done.", costUsd: 4 });
    const error = await failureOf(replies({ type: "tool-call", id: "2", name: "read" }));
    expect(error).toMatchObject({ kind: "budget_exceeded", costUsd: 4 });
  });

  test("a sum over several requests is not priced as one long request", async () => {
    const runtime = defineRuntime({
      id: "sums",
      model: "m",
      price: () => ({ input: 1, output: 0, tiers: [{ aboveInputTokens: 1_500_000, input: 100, output: 0 }] }),
      async *run() {
        yield { type: "tool-call", id: "1", name: "read" };
        yield { type: "tool-result", id: "1" };
        return { text: "Done.", usage: { inputTokens: 2e6, outputTokens: 0 } };
      },
    });
    expect((await runtime.execute({ prompt })).costUsd).toBe(2);
  });

  test("a price tier goes by each request's size, not the turn's sum", async () => {
    const tiered = { input: 1, output: 0, tiers: [{ aboveInputTokens: 1_500_000, input: 100, output: 0 }] };
    const runtime = defineRuntime({
      id: "loop",
      model: "m",
      price: () => tiered,
      async *run() {
        for (const inputTokens of [1e6, 2e6]) yield { type: "usage", usage: { inputTokens, outputTokens: 0 } };
        return { text: "Done." };
      },
    });
    expect((await runtime.execute({ prompt })).costUsd).toBe(2);
  });
});

test("providers are found by alias, and keys by the first variable that is set", () => {
  expect(findProvider(" Google ")?.id).toBe("gemini");
  expect(findProvider("constructor")).toBeUndefined();
  expect(apiKeyFromEnv("google", { GEMINI_API_KEY: " ", GOOGLE_API_KEY: "key\n" })).toBe("key");
});
