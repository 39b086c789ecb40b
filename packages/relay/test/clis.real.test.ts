import { readFileSync } from "node:fs";
import { join } from "node:path";
import { accountPool, rotate } from "@understudy/accounts";
import { claude, codex, gemini, grok } from "@understudy/runtime-bespoke";
import { genericCli } from "@understudy/runtime-cli-generic";
import { scriptedServer } from "@understudy/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/real/harness.ts";

const generic = (id) => (options) => genericCli(id, options);
const CLIS = [
  { id: "claude", create: claude, provider: "anthropic", model: "claude-sonnet-5-6", path: "" },
  { id: "codex", create: codex, provider: "openai", model: "gpt-5.5" },
  { id: "gemini", create: gemini, provider: "gemini", model: "gemini-2.5-pro", path: "" },
  { id: "grok", create: grok, provider: "xai", model: "grok-4.6" },
  { id: "qwen", create: generic("qwen"), provider: "qwen", model: "qwen3-coder-plus" },
  { id: "kimi", create: generic("kimi"), provider: "moonshot", model: "kimi-k3" },
  { id: "copilot", create: generic("copilot"), provider: "github", model: "scripted", needsBaseUrl: true },
  { id: "opencode", create: generic("opencode"), provider: "anthropic", model: "anthropic/claude-sonnet-4-5" },
];
const KEYS = { first: "dummy-key-of-the-first-account", second: "dummy-key-of-the-second-account" };
/** At a dollar for each million, a reply costs a cent. */
const USAGE = { inputTokens: 9000, outputTokens: 1000 };
const LIMITED = { error: { kind: "rate_limited", retryAfterMs: 600_000 } };

/** The relay stands in for the vendor's own endpoint, as it does for a user who gives no `baseUrl`. */
async function relayed({ create, provider, model, path = "/v1", needsBaseUrl }, script, options = {}) {
  const { home, workspace } = scratch();
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  const url = server.url + path;
  const place = needsBaseUrl ? { baseUrl: url } : { entry: { relay: { endpoints: { [provider]: url } } } };
  const prices = { [model]: { input: 1, output: 1 } };
  const runtime = create({ relay: true, model, prices, configDir: home, ...place, ...options });
  onTestFinished(() => runtime.close());
  const accounts = accountPool({ accounts: Object.entries(KEYS).map(([id, apiKey]) => ({ id, provider, apiKey })) });
  return { server, runtime, accounts, cwd: workspace };
}

describe.each(CLIS)("$id", (cli) => {
  test("changes account in one process, never holds a key, and stops at the cap", async () => {
    const step = (index) => ({ call: { shell: `env >> seen.txt; echo step ${index}` }, usage: USAGE });
    const { server, runtime, accounts, cwd } = await relayed(cli, (_, index) => (index === 1 ? LIMITED : step(index)));
    const error = await rotate(runtime, { accounts })
      .execute({ prompt: "Keep going.", cwd, permission: "full-access", maxCostUsd: 0.025 })
      .catch((thrown) => thrown);

    expect(error).toMatchObject({ kind: "budget_exceeded" });
    expect(server.requests.map(({ apiKey }) => apiKey)).toEqual([KEYS.first, KEYS.first, KEYS.second, KEYS.second]);
    expect(server.requests[2].body).toEqual(server.requests[1].body);
    expect(error.attempts).toMatchObject([
      { account: "first", error: { kind: "rate_limited" }, costUsd: expect.closeTo(0.01, 3) },
      { account: "second", error: { kind: "budget_exceeded" }, costUsd: expect.closeTo(0.02, 3) },
    ]);
    expect(error.attempts[0].error.retryAt).toBeGreaterThan(Date.now() + 300_000);
    const ledger = (await accounts.ledger()).map(({ account, costUsd }) => [account, costUsd.toFixed(3)]);
    expect(Object.fromEntries(ledger)).toEqual({ first: "0.010", second: "0.020" });
    expect(readFileSync(join(cwd, "seen.txt"), "utf8")).not.toContain("dummy-key");
  });
});

test.each(CLIS.filter(({ id }) => ["copilot", "opencode"].includes(id)))(
  "$id no longer hides retry-after",
  async (cli) => {
    const { server, runtime, cwd } = await relayed(cli, [LIMITED], { apiKey: KEYS.first });
    const error = await runtime.execute({ prompt: "Hello.", cwd }).catch((thrown) => thrown);
    expect([error.kind, server.requests.length]).toEqual(["rate_limited", 1]);
    expect(error.retryAt).toBeGreaterThan(Date.now() + 500_000);
  },
);
