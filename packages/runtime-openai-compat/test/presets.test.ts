import { openaiCompat, PRESET_IDS, type PresetId } from "@understudy/runtime-openai-compat";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { PROVIDER_FAILURES } from "../../core/test/fixtures/provider-failures.ts";
import { failureOf, KEY, listen, scripted } from "./servers.ts";

const VARIABLES = {
  openai: "OPENAI_API_KEY",
  deepseek: "DEEPSEEK_API_KEY",
  minimax: "MINIMAX_API_KEY",
  groq: "GROQ_API_KEY",
  together: "TOGETHER_API_KEY",
  mistral: "MISTRAL_API_KEY",
  openrouter: "OPENROUTER_API_KEY",
  xai: "XAI_API_KEY",
  qwen: "DASHSCOPE_API_KEY",
  llamacpp: "LLAMA_API_KEY",
  vllm: "VLLM_API_KEY",
};
const LOCAL: PresetId[] = ["ollama", "llamacpp", "vllm", "lmstudio"];
const HOSTED = PRESET_IDS.filter((preset) => !LOCAL.includes(preset));

beforeEach(() => {
  for (const [preset, name] of Object.entries(VARIABLES)) vi.stubEnv(name, `key-of-${preset}\n`);
  vi.stubEnv("QWEN_API_KEY", undefined);
});
afterEach(() => vi.unstubAllEnvs());

describe("keys", () => {
  // A key from the environment goes only to the preset's own address, so these two send nothing and ask `describe`.
  it.each(Object.keys(VARIABLES) as PresetId[])("%s finds its own", async (preset) => {
    const [found] = await openaiCompat({ preset }).describe();
    const [given] = await openaiCompat({ preset, apiKey: `key-of-${preset}` }).describe();
    expect(found).toEqual({ ...given, runtime: preset, fingerprint: expect.any(String) });
    expect(found?.fingerprint).toBe(given?.fingerprint);
  });

  it.each(HOSTED)("%s is unavailable without one, and borrows no other", async (preset) => {
    const name = VARIABLES[preset as keyof typeof VARIABLES];
    vi.stubEnv(name, " ");
    const [target] = await openaiCompat({ preset }).describe();
    expect(target?.unavailable).toContain(name);
    expect(target?.fingerprint).toBeUndefined();
  });

  it.each(LOCAL)("%s needs none, even of a tenant, and costs nothing", async (preset) => {
    const server = await scripted(["OK"]);
    const runtime = openaiCompat({ preset, baseUrl: server.url, model: "gpt-5.5" });
    expect((await runtime.execute({ prompt: "Hi", credentials: {} })).costUsd).toBe(0);
    expect(server.requests[0]?.apiKey).toBeUndefined();
    expect(await runtime.describe()).toMatchObject([{ local: true, supports: { files: false } }]);
  });

  it("from the environment never go to a given baseUrl", async () => {
    const { url: baseUrl, requests } = await scripted(["OK"]);
    const error = await failureOf(openaiCompat({ preset: "groq", baseUrl }).execute({ prompt: "Hi" }));
    expect(error.message).toContain("never sent to a baseUrl");
    await openaiCompat({ preset: "vllm", baseUrl }).execute({ prompt: "Hi" });
    await openaiCompat({ id: "openai", baseUrl }).execute({ prompt: "Hi" });
    expect(requests.map(({ apiKey }) => apiKey)).toEqual([undefined, undefined]);
  });

  it.each([{ apiKey: KEY }, { headers: { Authorization: `Bearer ${KEY}` } }, { headers: { "X-Api-Key": KEY } }])(
    "of the operator, as %j, never serve a tenant",
    async (operator) => {
      const { url: baseUrl, requests } = await scripted(["OK"]);
      const runtime = openaiCompat({ id: "gateway", baseUrl, ...operator });
      await runtime.execute({ prompt: "Hi" });
      await runtime.execute({ prompt: "Hi", credentials: { gateway: { apiKey: "tenant-key" } } });
      const error = await failureOf(runtime.execute({ prompt: "Hi", credentials: { openai: { apiKey: "other" } } }));
      expect(error.kind).toBe("unavailable");
      expect(requests.map(({ apiKey }) => apiKey)).toEqual([KEY, "tenant-key"]);
      expect(JSON.stringify(requests[1]?.headers)).not.toContain(KEY);
    },
  );

  it("are not repeated from an error, even one that is cut short", async () => {
    const message = `${"x".repeat(985)} ${KEY}`;
    const { url: baseUrl } = await scripted([{ error: { kind: "auth", message } }]);
    const error = await failureOf(openaiCompat({ baseUrl, apiKey: KEY }).execute({ prompt: "Hi" }));
    expect(JSON.stringify(error)).not.toContain("test-key");
  });

  it("with a line break are refused", async () => {
    const [target] = await openaiCompat({ preset: "groq", apiKey: "abc\r\nx-evil: 1" }).describe();
    expect(target?.unavailable).toContain("line break");
  });
});

describe("options", () => {
  it.each([
    [{}, /pass a baseUrl, or a preset/],
    [{ preset: "grok" }, /Unknown preset "grok". Did you mean "groq"/],
    [{ preset: "constructor" }, /Unknown preset/],
    [{ preset: "groq", maxToolRounds: 0 }, /maxToolRounds must be/],
    [{ preset: "groq", headers: { "x-a": "b\nc" } }, /header "x-a"/],
  ])("refuse %j", (options, message) => {
    expect(() => openaiCompat(options as never)).toThrow(message);
  });

  it("take a preset as people spell it", () => {
    const ids = ["llama.cpp", " LM Studio", "vLLM"].map((preset) => openaiCompat({ preset } as never).id);
    expect(ids).toEqual(["llamacpp", "lmstudio", "vllm"]);
  });
});

describe("quirks", () => {
  it.each([
    ["openai", { max_completion_tokens: 9, reasoning_effort: "high" }, "max_tokens"],
    ["mistral", { max_tokens: 9 }, "stream_options"],
    ["xai", { max_completion_tokens: 9, reasoning_effort: "xhigh" }, "max_tokens"],
    [
      "deepseek",
      { reasoning_effort: "max", messages: [{}, { role: "assistant", reasoning_content: "" }, {}] },
      "tools",
    ],
  ] as const)("shape the request for %s", async (preset, present, absent) => {
    const server = await scripted(["OK"]);
    const history = [
      { role: "user", text: "a" },
      { role: "assistant", text: "b" },
    ] as const;
    await openaiCompat({ preset, baseUrl: server.url, apiKey: KEY, maxOutputTokens: 9 }).execute({
      prompt: "Hi",
      effort: "max",
      history,
    });
    expect(server.requests[0]?.body).toMatchObject(present);
    expect(server.requests[0]?.body).not.toHaveProperty(absent);
  });

  it("check OpenRouter's key where its model list would not", async () => {
    const server = await scripted(["OK"]);
    const runtime = openaiCompat({ preset: "openrouter", baseUrl: `${server.url}/api/v1`, apiKey: KEY });
    expect(await runtime.healthCheck()).toMatchObject({ signedIn: true });
    expect(server.sideRequests[0]?.path).toBe("/api/v1/key");
  });

  it("read Together's bare list of models", async () => {
    const { url } = await listen((_request, response) => response.end('[{"id":"a/b","context_length":8}]'));
    expect(await openaiCompat({ preset: "together", baseUrl: url, apiKey: KEY }).listModels()).toEqual([
      { id: "a/b", contextTokens: 8, provider: "together", runtime: "together", source: "live" },
    ]);
  });

  it("do without MiniMax's model list", async () => {
    const { url } = await listen((_request, response) => response.writeHead(404).end());
    const runtime = openaiCompat({ preset: "minimax", baseUrl: url, apiKey: KEY });
    expect(await runtime.healthCheck()).toEqual({ ok: true, runtime: "minimax" });
    expect(await runtime.listModels()).toMatchObject([{ source: "catalog" }]);
  });
});

describe("failures, over HTTP", () => {
  const cases = PROVIDER_FAILURES.filter(({ provider }) => PRESET_IDS.includes(provider as PresetId));
  it.each(cases)("$provider $status $name is $kind", async ({ provider, status, headers, body, kind, scope }) => {
    const { url: baseUrl, requests } = await scripted([{ raw: { status, headers, body } }]);
    const runtime = openaiCompat({ preset: provider as PresetId, baseUrl, apiKey: KEY });
    expect(await failureOf(runtime.execute({ prompt: "Hi" }))).toMatchObject({ kind, scope, sideEffects: false });
    expect(requests).toHaveLength(1);
  });

  it.each([
    ["Please try again in 20s.", {}, /: Please try again in 20s\.$/],
    ["Slow down.", { "retry-after": "20" }, /: Slow down\. Try again after \d{4}-\S+Z\.$/],
    ["Slow down.", {}, /: Slow down\. Wait and try again\.$/],
  ])("%j with the headers %j says once when to come back", async (message, headers, ending) => {
    const { url: baseUrl } = await scripted([{ raw: { status: 429, headers, body: { error: { message } } } }]);
    expect((await failureOf(openaiCompat({ baseUrl }).execute({ prompt: "Hi" }))).message).toMatch(ending);
  });

  it("billing-behind-429", async () => {
    const message = "You exceeded your current quota, please check your plan and billing details.";
    const body = { error: { message, type: "insufficient_quota", code: "insufficient_quota" } };
    const { url: baseUrl, requests } = await scripted([{ raw: { status: 429, body } }]);
    const run = openaiCompat({ baseUrl }).execute({ prompt: "Hi", patience: { beforeOutputMs: 30_000 } });
    expect((await failureOf(run)).kind).toBe("billing");
    expect(requests).toHaveLength(1);
  });
});
