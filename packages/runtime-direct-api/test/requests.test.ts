import { failover } from "@understudy/failover";
import { anthropicApi, geminiApi, openaiApi } from "@understudy/runtime-direct-api";
import { scriptedRuntime } from "@understudy/testing";
import { afterEach, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { PROVIDER_FAILURES } from "../../core/test/fixtures/provider-failures.ts";
import { eventsOf, FORMATS, failureOf, joined, KEY, listen, read, runtimeAt, scripted, staged } from "./formats.ts";

const prompt = "Hi";
const rejection = (message: string, status = 400) => ({ raw: { status, body: { error: { message } } } });

afterEach(() => vi.unstubAllEnvs());

describe.each(FORMATS)("%s", (format) => {
  it("streams text and reasoning, and counts tokens the same way", async () => {
    const usage = { inputTokens: 100, outputTokens: 30, cacheReadTokens: 60 };
    const { runtime } = await staged(format, [{ reasoning: "Hmm", text: ["Hé", "llo ✓"], usage }]);
    const run = runtime.stream({ prompt });
    const events = await eventsOf(run);
    expect([joined(events, "reasoning-delta"), joined(events, "text-delta")]).toEqual(["Hmm", "Héllo ✓"]);
    expect(await run.response).toMatchObject({ text: "Héllo ✓", usage, warnings: [] });
  });

  it("sends the system prompt, the history and images", async () => {
    const { runtime, requests } = await staged(format, ["OK"]);
    const history = [
      { role: "user", text: "One" },
      { role: "assistant", text: "Two" },
    ] as const;
    const images = [new Uint8Array([1, 2, 3]), "BAUG"].map((data) => ({ data, mediaType: "image/png" }));
    await runtime.execute({ prompt, system: "Be brief.", history, images });
    expect(requests[0]).toMatchObject({ system: "Be brief.", messages: [...history, { role: "user", text: prompt }] });
    expect(JSON.stringify(requests[0]?.body)).toMatch(/image\/png.*AQID.*image\/png.*BAUG/);
  });

  it.each([
    [{ text: "Part", end: "length" }, "protocol"],
    [{ text: "Part", end: "refusal" }, "refused"],
    [{ text: "Part", end: "eof" }, "protocol"],
    [{ text: "Part", end: "reset" }, "network"],
    [{ text: "Part", error: "overloaded" }, "overloaded"],
    [{ text: "Part", error: "rate_limited" }, "rate_limited"],
  ] as const)("fails on %j, and keeps the text so far", async (reply, kind) => {
    const { runtime } = await staged(format, [reply]);
    expect(await failureOf(runtime.execute({ prompt }))).toMatchObject({ kind, partialText: "Part" });
  });

  it.each([{ delayMs: Infinity }, { text: "Part", end: "stall" } as const])(
    "times out when idle: %j",
    async (reply) => {
      const { runtime } = await staged(format, [reply]);
      expect(await failureOf(runtime.execute({ prompt, idleTimeoutMs: 100 }))).toMatchObject({ kind: "timeout" });
    },
  );

  it("checks its key without a model request", async () => {
    const { runtime, server } = await staged(format, ["Unused"]);
    expect(await runtime.healthCheck()).toMatchObject({ ok: true, signedIn: true });
    expect([server.requests, server.sideRequests]).toMatchObject([[], [{ method: "GET", apiKey: KEY }]]);
    const { url } = await listen((_request, response) => response.writeHead(401).end('{"error":{"message":"No"}}'));
    expect(await runtimeAt(format, url).healthCheck()).toMatchObject({ ok: false, signedIn: false });
  });

  it("never takes its key along a redirect to another origin", async () => {
    const other = await scripted(["OK"]);
    const { runtime } = await staged(format, [{ raw: { status: 307, headers: { location: other.url } } }]);
    expect((await failureOf(runtime.execute({ prompt }))).message).toContain("was not followed");
    expect([...other.requests, ...other.sideRequests]).toEqual([]);
  });

  describe("output", () => {
    const output = z.object({ count: z.number() });

    it("is enforced by the API", async () => {
      const { runtime, requests } = await staged(format, ['{"count":1}']);
      expect((await runtime.execute({ prompt, output })).output).toEqual({ count: 1 });
      expect(JSON.stringify(requests[0]?.body)).toMatch(/chema":\{"type":"object","properties":\{"count"/);
    });

    it("is asked for in the prompt once the API has rejected the schema", async () => {
      const refusal = rejection("Invalid JSON schema in response_format, or responseJsonSchema.");
      const { runtime, requests } = await staged(format, [refusal, 'Here:\n```json\n{"count":1}\n```']);
      const response = await runtime.execute({ prompt, output });
      expect(response).toMatchObject({ output: { count: 1 }, warnings: [{ code: "output_not_enforced" }] });
      expect(requests[1]?.prompt).toContain('"count"');
      expect(JSON.stringify(requests[1]?.body)).not.toContain('chema":{');
    });

    it("is repaired once, then passed on by a chain", async () => {
      const { runtime, requests } = await staged(format, ['{"count":"one"}', '{"count":1}', "Sorry."]);
      const chain = failover([runtime, scriptedRuntime(['{"count":2}'])]);
      expect(await chain.execute({ prompt, output })).toMatchObject({
        output: { count: 1 },
        warnings: [{ code: "output_repaired" }],
        usage: { inputTokens: 200 },
      });
      expect(await chain.execute({ prompt, output })).toMatchObject({
        output: { count: 2 },
        attempts: [{ error: { kind: "invalid_output" } }, {}],
      });
      expect(requests).toHaveLength(4);
    });
  });

  describe("has no file tools, so", () => {
    const editor = () => scriptedRuntime([{ toolCalls: [{ name: "Edit" }], error: "billing" }], { id: "editor" });
    const write = { prompt, permission: "workspace-write" } as const;

    it.each([
      ["a request for write access", () => [], write],
      ["a task that another has begun to edit", () => [editor()], { prompt }],
    ])("a chain keeps %s from it, unless told otherwise", async (_name, before, request) => {
      const { runtime, requests } = await staged(format, ["OK"]);
      const { attempts } = await failureOf(failover([...before(), runtime]).execute(request));
      expect(attempts.at(-1)).toMatchObject({ outcome: "skipped" });
      expect(attempts.at(-1)?.error?.message).toContain("allowTextOnly");
      expect(requests).toEqual([]);
      expect((await failover([...before(), runtime], { allowTextOnly: true }).execute(request)).text).toBe("OK");
      expect((await failover([...before(), runtime]).execute({ ...request, tools: { read } })).text).toBe("OK");
    });

    it("it warns that it saw none in a cwd", async () => {
      const { runtime } = await staged(format, ["OK"]);
      const response = await failover([runtime]).execute({ prompt, cwd: import.meta.dirname });
      expect(response).toMatchObject({ text: "OK", warnings: [{ code: "no_file_access" }] });
    });
  });
});

describe("effort", () => {
  it.each([
    ["anthropic", { output_config: { effort: "max" } }, "This model does not support the effort parameter."],
    ["responses", { reasoning: { effort: "xhigh" } }, "Unsupported parameter: 'reasoning.effort' with this model."],
    ["chat", { reasoning_effort: "high" }, "reasoning_effort is not enabled for this model"],
    ["chat", { reasoning_effort: "high" }, '"llama3" does not support thinking'],
    [
      "gemini",
      { generationConfig: { thinkingConfig: { thinkingLevel: "HIGH" } } },
      "Thinking level is not supported for this model.",
    ],
  ] as const)("on %s is %j, until the model says %j", async (format, field, message) => {
    const { runtime, requests } = await staged(format, ["OK", rejection(message), "OK"]);
    await runtime.execute({ prompt });
    for (let run = 0; run < 2; run++) {
      const response = await runtime.execute({ prompt, effort: "max" });
      expect(response.effort).toBeUndefined();
      expect(response.warnings.at(-1)?.code).toBe("effort_rejected");
    }
    await runtime.execute({ prompt, effort: "max", model: "another" });
    const [unset, rejected, retried, remembered, another] = requests.map(({ body }) => body);
    expect(JSON.stringify(unset)).not.toMatch(/effort|thinking|reasoning/i);
    expect([rejected, another]).toMatchObject([field, field]);
    expect([retried, remembered]).toEqual([unset, unset]);
  });

  it("is not blamed when the request fails without it too", async () => {
    const refusal = rejection("Function tools with reasoning_effort are not supported. Use /v1/responses.");
    const { runtime, requests } = await staged("chat", [refusal, refusal, "OK"]);
    const request = { prompt, effort: "high", tools: { read } } as const;
    expect((await failureOf(runtime.execute(request))).message).toContain("Use /v1/responses");
    expect((await runtime.execute(request)).effort).toBe("high");
    expect(requests.map(({ body }) => body.reasoning_effort)).toEqual(["high", "none", "high"]);
  });

  it("is kept when OpenAI rejects only the summary", async () => {
    const refusal = rejection("Your organization must be verified to generate reasoning summaries.");
    const { runtime, requests } = await staged("responses", [refusal, "OK"]);
    const response = await runtime.execute({ prompt, effort: "low" });
    expect(response).toMatchObject({ effort: "low", warnings: [{ code: "field_rejected" }] });
    expect(requests[1]?.body.reasoning).toEqual({ effort: "low" });
  });
});

describe("the address and the key", () => {
  it.each([
    ["anthropic", "/v1/messages/", "/v1/messages", "x-api-key"],
    ["anthropic", "/v1 ", "/v1/messages", "x-api-key"],
    ["responses", "/v1/responses", "/v1/responses", "authorization"],
    ["gemini", "/v1beta/", "/v1beta/models/a%3Fb:streamGenerateContent?alt=sse", "x-goog-api-key"],
  ] as const)("%s takes a baseUrl that ends in %j", async (format, end, path, header) => {
    const { url, requests } = await scripted(["OK"]);
    await runtimeAt(format, url + end).execute({ prompt, model: "a?b" });
    expect(requests[0]).toMatchObject({ path, headers: { [header]: expect.stringContaining(KEY) } });
  });

  it.each([
    ["ANTHROPIC_API_KEY", anthropicApi],
    ["OPENAI_API_KEY", openaiApi],
    ["GEMINI_API_KEY", geminiApi],
    ["GOOGLE_API_KEY", geminiApi],
  ])("%s serves its own API alone, and no other address", async (variable, factory) => {
    for (const vendor of ["ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE"]) vi.stubEnv(`${vendor}_API_KEY`, undefined);
    vi.stubEnv(variable, KEY);
    for (const other of [anthropicApi, openaiApi, geminiApi]) {
      const [target] = await other().describe();
      expect(target?.unavailable === undefined).toBe(other === factory);
    }
    const { url: baseUrl } = await scripted(["OK"]);
    expect((await failureOf(factory({ baseUrl }).execute({ prompt }))).kind).toBe("unavailable");
  });
});

describe("listModels", () => {
  async function listed(format: "anthropic" | "gemini", pageAt: (query: URLSearchParams) => object) {
    const { url } = await listen((request, response) => {
      response.end(JSON.stringify(pageAt(new URL(request.url ?? "", url).searchParams)));
    });
    return runtimeAt(format, url).listModels();
  }

  it("reads every page of Anthropic's", async () => {
    const effort = { low: { supported: true }, max: { supported: false } };
    const first = { data: [{ id: "a", max_input_tokens: 9, capabilities: { effort } }], has_more: true, last_id: "a" };
    const last = { data: [{ id: "b", display_name: "B" }], has_more: false, last_id: "b" };
    expect(await listed("anthropic", (query) => (query.get("after_id") === "a" ? last : first))).toMatchObject([
      { id: "a", contextTokens: 9, efforts: ["low"], provider: "anthropic", source: "live" },
      { id: "b", label: "B" },
    ]);
  });

  it("reads every page of Gemini's, without the models that cannot chat", async () => {
    const model = (name: string, method: string) => ({ name: `models/${name}`, supportedGenerationMethods: [method] });
    const first = { models: [model("a", "generateContent"), model("e", "embedContent")], nextPageToken: "x+y=" };
    const last = { models: [model("b", "generateContent")] };
    const models = await listed("gemini", (query) => (query.get("pageToken") === "x+y=" ? last : first));
    expect(models.map(({ id }) => id)).toEqual(["a", "b"]);
  });

  it("gives up on pages that never end", async () => {
    const error = await failureOf(listed("gemini", () => ({ nextPageToken: "again" })));
    expect(error.message).toContain("more than 100 pages");
  });
});

describe("failures, over HTTP", () => {
  const formats = { anthropic: "anthropic", openai: "responses", gemini: "gemini" } as const;
  const cases = PROVIDER_FAILURES.filter(({ provider }) => provider in formats);
  it.each(cases)("$provider $status $name is $kind", async ({ provider, status, headers, body, kind, scope }) => {
    const { runtime, requests } = await staged(formats[provider as keyof typeof formats], [
      { raw: { status, headers, body } },
    ]);
    expect(await failureOf(runtime.execute({ prompt }))).toMatchObject({ kind, scope, sideEffects: false });
    expect(requests).toHaveLength(1);
  });
});
