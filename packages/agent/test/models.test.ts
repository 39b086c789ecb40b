import { createRegistry } from "@understudy/agent";
import { CATALOG } from "@understudy/core/catalog";
import { expect, test } from "vitest";
import { harnessConfig, machine, serve } from "./support/machine.ts";

const LIST = { models: [{ slug: "gpt-4o", visibility: "list", supported_reasoning_levels: [{ effort: "low" }] }] };

test("gives the catalog at once, then the CLI's own list, priced and cached", async () => {
  const { program, starts } = machine();
  program("codex", `echo '${JSON.stringify(LIST)}'`);
  const registry = createRegistry();
  const known = await registry.models("codex", { live: false });
  expect(known.slice(0, CATALOG.codex.models?.length)).toMatchObject(
    CATALOG.codex.models?.map((id) => ({ id, source: "catalog" })),
  );
  expect(known[0]?.efforts).toContain("xhigh");
  expect(known.find(({ id }) => id === "gpt-4o")?.efforts).toEqual([]);
  expect(starts()).toEqual([]);

  const live = await registry.models("codex");
  expect(live).toMatchObject([
    { id: "gpt-4o", source: "live", efforts: ["low"], contextTokens: 128_000, price: { input: 2.5, output: 10 } },
  ]);
  expect(live[0]).toMatchObject({ isDefault: true, images: true, maxOutputTokens: 16_384 });
  expect(await registry.models("codex")).toEqual(live);
  expect(starts()).toHaveLength(1);
});

test("falls back to the catalog when the CLI or the API fails, and says so", async () => {
  machine().program("codex", "exit 3");
  const server = await serve(["unused"]);
  await server.close();
  const registry = createRegistry({ runtimes: { deepseek: { baseUrl: server.url, apiKey: "dummy" } } });
  expect((await registry.models("codex"))[0]).toMatchObject({ id: CATALOG.codex.models?.[0], source: "catalog" });
  expect((await registry.models("deepseek"))[0]).toMatchObject({ provider: "deepseek", source: "catalog" });
});

test("a model on your own server does not get a vendor's price", async () => {
  machine();
  const { url } = await serve(["unused"], { models: ["gpt-4o"] });
  const [model] = await createRegistry({ runtimes: { openai_compat: { baseUrl: url } } }).models("openai-compat");
  expect(model).toMatchObject({ id: "gpt-4o", source: "live", efforts: ["low", "medium", "high"] });
  expect(model?.price).toBeUndefined();
});

test.each([
  ["claude-opus-5", "claude", "anthropic", "claude-opus-5"],
  [" openai/gpt-5.4 ", "codex", "openai", "gpt-5.4"],
  ["Gemini-3.8-flash", "antigravity", "gemini", "Gemini-3.8-flash"],
  ["google/gemma-4", "gemini_api", "gemini", "gemma-4"],
  ["openrouter/anthropic/claude-sonnet-5", "openrouter", "openrouter", "anthropic/claude-sonnet-5"],
  ["kimi-code/kimi-for-coding", "kimi", "moonshot", "kimi-code/kimi-for-coding"],
  ["deepseek-flash", "deepseek", "deepseek", "deepseek-flash"],
  ["ollama/qwen3", "ollama", "ollama", "qwen3"],
  ["codestral-2", "vibe", "mistral", "codestral-2"],
])("infers %s", (id, runtime, provider, model) => {
  machine();
  expect(createRegistry().infer(id)).toEqual({ runtime, provider, model });
});

test("infers nothing for an unclaimed id, until a CLI claims its family", () => {
  machine();
  expect(createRegistry().infer("acme-1")).toBeUndefined();
  harnessConfig({ acme: { binary: "acme", template: [], families: ["acme-"] } });
  expect(createRegistry().infer("acme-1")).toEqual({ runtime: "acme", model: "acme-1" });
});

test("offline, the runtimes have hundreds of models, nine in ten with a price and a size, and one default each", async () => {
  machine();
  const registry = createRegistry();
  const lists = await Promise.all(registry.ids.map((id) => registry.models(id, { live: false })));
  const all = lists.flat();
  const complete = all.filter(({ price, contextTokens }) => price && contextTokens);
  expect(new Set(complete.map(({ id }) => id)).size).toBeGreaterThanOrEqual(300);
  expect(complete.length / all.length).toBeGreaterThanOrEqual(0.9);
  const lacking = registry.ids.filter((_, index) => lists[index].filter(({ isDefault }) => isDefault).length !== 1);
  expect(lacking).toEqual(["ollama", "llamacpp", "vllm", "lmstudio"]);
  expect(lists[registry.ids.indexOf("qwen")][0].price).toBeDefined();
  expect(lists[registry.ids.indexOf("codex")][0].price).toBeDefined();
});

test("a configured model is the default, and a list of your own is not added to", async () => {
  machine();
  const registry = createRegistry({ runtimes: { claude: { model: "opus" }, codex: { entry: { models: ["mine"] } } } });
  expect((await registry.models("claude", { live: false })).filter((one) => one.isDefault)).toMatchObject([
    { id: "opus" },
  ]);
  expect(await registry.models("codex", { live: false })).toMatchObject([{ id: "mine", isDefault: true }]);
});
