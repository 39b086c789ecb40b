import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { accountPool, meter, rotate } from "@understudy/accounts";
import { type AgentRuntime, defineRuntime, memoryStore } from "@understudy/core";
import { failover } from "@understudy/failover";
import { anthropicApi, geminiApi, openaiApi } from "@understudy/runtime-direct-api";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { fileStore } from "@understudy/state/file";
import { expect, onTestFinished, test } from "vitest";
import { bundleProgram } from "../../../test/bundle-program.ts";
import { failureOf, KEY, read, scripted } from "../../runtime-openai-compat/test/servers.ts";
import { handleOn, keyAccount, vendor } from "./support/vendor.ts";

const SPENDER = await bundleProgram(import.meta.dirname, "support/spender.ts");

const priced = { model: "m", prices: { m: { input: 1, output: 1 } } };
const usage = { inputTokens: 1e6, outputTokens: 0 };
/** Each costs a dollar. */
const [MORE, DONE] = [
  { call: { name: "read", input: { path: "a" } }, usage },
  { text: "Done.", usage },
];
const request = { prompt: "Go on.", tools: { read } };

test.each([
  ["anthropic", anthropicApi],
  ["openai", openaiApi],
  ["gemini", geminiApi],
  ["groq", (options) => openaiCompat({ preset: "groq", ...options })],
])("runs in four processes pass a budget by a request each at most, and move on: %s", async (provider, create) => {
  const server = await scripted(({ apiKey }) => (apiKey === "secret-for-first" ? MORE : DONE));
  const store = memoryStore();
  const accounts = [keyAccount("first", { provider, monthlyBudgetUsd: 6 }), keyAccount("second", { provider })];
  const pools = [1, 2, 3, 4].map(() => accountPool({ store: handleOn(store), accounts }));
  const responses = await Promise.all(
    pools.map((pool) => rotate(create({ baseUrl: server.url, ...priced }), { accounts: pool }).execute(request)),
  );
  const billedUsd = server.requests.length - 4;
  expect(responses.map(({ account }) => account)).toEqual(Array(4).fill("second"));
  expect([billedUsd >= 6, billedUsd <= 10]).toEqual([true, true]);
  expect(await pools[0].budgetSummary()).toMatchObject([{ chargedUsd: billedUsd, reservedUsd: 0 }, { chargedUsd: 4 }]);
  expect(responses.reduce((sum, { chargedUsd = 0 }) => sum + chargedUsd, 0)).toBe(server.requests.length);
});

test("a host that is killed has recorded every request but the one under way", { timeout: 60_000 }, async () => {
  const dir = mkdtempSync(join(tmpdir(), "spend-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const server = await scripted((_, index) => {
    if (index === 3) host.kill("SIGKILL");
    return { call: { name: "look", input: {} }, usage };
  });
  const host = spawn(process.execPath, [SPENDER, dir, server.url], { stdio: "inherit" });
  expect(await once(host, "exit")).toEqual([null, "SIGKILL"]);
  const accounts = accountPool({ store: fileStore({ dir }) });
  expect(await accounts.tenantBudget("t")).toMatchObject({ chargedUsd: 3 });
  expect(await accounts.ledger()).toMatchObject([{ attempts: 1, costUsd: 3, usage: { inputTokens: 3e6 } }]);
});

test("a run that started later does not stop one that is under way, while there is money", async () => {
  const accounts = accountPool({ store: memoryStore(), tenantBudgetsUsd: { t: 5 } });
  const idle = vendor(() => new Promise(() => {}));
  const server = await scripted(async (_, index) => {
    if (index === 0) void meter(idle, { accounts }).execute({ prompt: "Wait.", tenant: "t", maxCostUsd: 5 });
    return index < 2 ? MORE : DONE;
  });
  const agent = meter(openaiApi({ baseUrl: server.url, apiKey: KEY, ...priced }), { accounts });
  expect(await agent.execute({ ...request, tenant: "t" })).toMatchObject({ text: "Done.", chargedUsd: 3 });
  expect(idle.seen).toHaveLength(1);
});

test("replies that have no usage count against the cap, as estimates", async () => {
  const message = { tool_calls: [{ id: "1", function: { name: "read", arguments: '{"path":"a"}' } }] };
  const server = await scripted([{ raw: { body: { choices: [{ message, finish_reason: "tool_calls" }] } } }]);
  const runtime = openaiCompat({
    preset: "groq",
    baseUrl: server.url,
    apiKey: KEY,
    model: "m",
    prices: { m: { input: 100, output: 0 } },
  });
  const error = await failureOf(runtime.execute({ ...request, prompt: "word ".repeat(8000), maxCostUsd: 2.5 }));
  expect([error.kind, server.requests.length]).toEqual(["budget_exceeded", 3]);
  expect(error).toMatchObject({ costUsd: undefined, chargedUsd: expect.closeTo(3, 1), estimatedUsd: error.chargedUsd });
});

test("an attempt that names its model only at the end has one entry, under that name", async () => {
  const runtime = defineRuntime({
    id: "late",
    async *run() {
      yield { type: "usage", usage, costUsd: 2 };
      return { text: "Done.", model: "real", costUsd: 1.5 };
    },
  });
  const accounts = accountPool({ store: memoryStore() });
  await meter(runtime, { accounts }).execute({ prompt: "Go.", tenant: "t" });
  expect(await accounts.ledger()).toMatchObject([{ model: "real", attempts: 1, chargedUsd: 1.5, usage }]);
  expect(await accounts.tenantBudget("t")).toMatchObject({ chargedUsd: 1.5 });
});

test("both attempts of a wrapper that retries by itself are charged", async () => {
  const leaf = vendor(() => ({ costUsd: 1, error: leaf.seen.length === 1 ? "network" : undefined }));
  const twice = failover([leaf, vendor(() => ({ costUsd: 1 }), { runtime: "again" })]);
  // A request and a signal of its own hide the run's state, as a runtime that is written by hand would.
  const wrapper: AgentRuntime = { ...leaf, stream: ({ prompt }) => twice.stream({ prompt }) };
  const accounts = accountPool({ store: memoryStore() });
  const { chargedUsd } = await meter(wrapper, { accounts }).execute({ prompt: "Go.", tenant: "t" });
  expect([chargedUsd, (await accounts.tenantBudget("t")).chargedUsd]).toEqual([2, 2]);
  expect(await accounts.ledger()).toMatchObject([{ attempts: 2, failedAttempts: 1, costUsd: 2 }]);
});

test.each([
  ["a CLI's own tool at what a CLI shows its model", "shell", undefined, 25_000],
  ["the caller's tool whole", "read", undefined, 1_000_000],
  ["no request as larger than the model's context", "read", 200_000, 400_000],
])("an estimate after 4 MB of tool output counts %s", async (_, name, contextTokens, inputTokens) => {
  const runtime = defineRuntime({
    id: "quiet",
    ...priced,
    supports: { tools: true },
    contextTokens: () => contextTokens,
    async *run() {
      yield { type: "tool-call", id: "1", name, input: {} };
      yield { type: "tool-result", id: "1", output: "x".repeat(4e6) };
      return { text: "Done." };
    },
  });
  expect((await runtime.execute(request)).estimatedUsd).toBeCloseTo(inputTokens / 1e6, 2);
});
