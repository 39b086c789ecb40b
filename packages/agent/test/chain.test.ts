import { accountPool } from "@understudy/accounts";
import { createRegistry } from "@understudy/agent";
import type { AgentRuntime } from "@understudy/core";
import { expect, test, vi } from "vitest";
import { machine, serve } from "./support/machine.ts";

const idsOf = async (chain: Promise<AgentRuntime>) => (await (await chain).describe()).map(({ runtime }) => runtime);

test("every id builds a runtime of that name", () => {
  machine();
  const registry = createRegistry();
  expect(registry.ids).toEqual(expect.arrayContaining(["kiro", "anthropic_api", "ollama", "qwen", "qwen_api"]));
  expect(registry.ids.map((id) => registry.runtime(id).id)).toEqual(registry.ids);
  expect(["AGY", "openai", "LM Studio"].map((name) => registry.runtime(name).id)).toEqual([
    "antigravity",
    "openai_compat",
    "lmstudio",
  ]);
});

test.each(["cluade", "constructor", ""])("the unknown id %j names the valid ones", async (id) => {
  machine();
  const registry = createRegistry();
  const near = id === "cluade" ? ' Did you mean "claude"?' : "";
  const message = expect.stringContaining(`Unknown runtime "${id}".${near} Use one of: claude, codex,`);
  await expect(registry.chain(["codex", id])).rejects.toMatchObject({ kind: "invalid_request", message });
  await expect(registry.status(id)).rejects.toMatchObject({ message });
});

test("the default chain leaves out Kiro, deprecated CLIs and those with no credential, and starts nothing", async () => {
  const { program, starts } = machine();
  for (const name of ["claude", "codex", "gemini", "kiro-cli", "grok"]) program(name);
  for (const name of ["OPENAI_API_KEY", "GEMINI_API_KEY", "KIRO_API_KEY", "MISTRAL_API_KEY"]) vi.stubEnv(name, "dummy");
  expect(await idsOf(createRegistry().chain())).toEqual(["codex"]);
  const accounts = accountPool({ accounts: [{ id: "team", apiKey: "dummy" }] });
  expect(await idsOf(createRegistry({ accounts }).chain())).toEqual(["claude", "codex"]);
  expect(starts()).toEqual([]);
});

test("with nothing ready, it says what stands in the way", async () => {
  const { program } = machine();
  await expect(createRegistry().chain()).rejects.toMatchObject({
    kind: "unavailable",
    message: expect.stringContaining("understudy install"),
  });
  program("claude");
  program("kiro-cli");
  await expect(createRegistry().chain()).rejects.toThrow(/ANTHROPIC_API_KEY.*kiro is opt-in/);
});

test("AGENT_HARNESS_CHAIN sets the order, and reports a name that it skips", async () => {
  machine();
  vi.stubEnv("AGENT_HARNESS_CHAIN", "\uFEFF Kiro, ,codx,AGY,kiro,\r\n");
  const registry = createRegistry();
  expect(await idsOf(registry.chain())).toEqual(["kiro", "antigravity"]);
  expect(registry.warnings).toEqual([{ code: "runtime_unknown", message: expect.stringContaining('mean "codex"') }]);
  expect(await idsOf(registry.chain(["claude"]))).toEqual(["claude"]);
  vi.stubEnv("AGENT_HARNESS_CHAIN", "codx");
  await expect(createRegistry().chain()).rejects.toThrow(/codx.*No other runtime is left/);
});

test("a member's own key outranks the pool, and its spend is still recorded", async () => {
  machine();
  const server = await serve(["hello"]);
  const accounts = accountPool({ accounts: [{ id: "team", apiKey: "pool-key" }] });
  const member = { id: "anthropic_api", baseUrl: server.url, apiKey: "own-key" };
  const response = await (await createRegistry({ accounts }).chain(["claude", member])).execute({ prompt: "hi" });
  expect(response.attempts.map(({ outcome }) => outcome)).toEqual(["skipped", "succeeded"]);
  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(["own-key"]);
  expect(await accounts.ledger()).toMatchObject([{ provider: "anthropic", attempts: 1 }]);
});
