import { mkdirSync, writeFileSync } from "node:fs";
import { createRegistry } from "@understudy/agent";
import { CATALOG } from "@understudy/core/catalog";
import { beforeEach, expect, test, vi } from "vitest";
import { PINNED_CLIS } from "../../../scripts/real/paths.mjs";
import { binaryOf, leftoverProcesses, scratch } from "../../../test/real/harness.ts";

beforeEach(() => void vi.stubEnv("HOME", scratch().home));

test("finds the eight pinned CLIs, at the versions that the catalog was verified on", async () => {
  vi.stubEnv("GROK_API_KEY", "dummy");
  const reports = await createRegistry().detect({ timeoutMs: 120_000 });
  const signedIn = {
    claude: false,
    codex: false,
    gemini: false,
    grok: true,
    qwen: false,
    kimi: false,
    opencode: false,
  };
  for (const [id, { version }] of Object.entries(PINNED_CLIS)) {
    const report = reports.find(({ runtime }) => runtime === id);
    expect.soft(report).toMatchObject({ installed: true, path: binaryOf(id), version, versionMatch: "same" });
    expect.soft([id, report?.signedIn]).toEqual([id, signedIn[id]]);
  }
  const absent = reports.filter(({ installed }) => !installed).map(({ runtime }) => runtime);
  expect(absent).toEqual(["antigravity", "kiro", "cursor", "vibe"]);
  expect(await leftoverProcesses(process.env.HOME ?? "")).toEqual([]);
});

test("believes the CLI, not the presence of its login file", async () => {
  const { home, root } = scratch();
  vi.stubEnv("HOME", home);
  const registry = createRegistry();
  const stateWith = async (id: string, file: string, login: object) => {
    mkdirSync(`${home}/.${id}`, { recursive: true });
    writeFileSync(`${home}/.${id}/${file}`, JSON.stringify(login));
    return (await registry.status(id, { timeoutMs: 60_000 })).signedIn;
  };
  const subscription = { accessToken: "dummy", expiresAt: Date.now() + 3_600_000, scopes: ["user:inference"] };
  expect(await stateWith("claude", ".credentials.json", {})).toBe(false);
  expect(await stateWith("claude", ".credentials.json", { claudeAiOauth: subscription })).toBe(true);
  expect(await stateWith("codex", "auth.json", { OPENAI_API_KEY: "dummy-key-for-codex" })).toBe(true);
  expect(await leftoverProcesses(root)).toEqual([]);
});

test.each([
  ["claude", /^claude-/, { efforts: expect.arrayContaining(["high"]) }],
  ["codex", /^gpt-/, { efforts: expect.arrayContaining(["xhigh"]), contextTokens: expect.any(Number) }],
  ["gemini", /^gemini-/, { contextTokens: expect.any(Number) }],
  ["opencode", /^[\w.-]+\/./, {}],
] as const)("%s lists its own models", async (runtime, family, facts) => {
  const models = await createRegistry().models(runtime);
  expect(new Set(models.map(({ source }) => source))).toEqual(new Set(["live"]));
  expect(models.find(({ id }) => family.test(id))).toMatchObject({ runtime, ...facts });
});

test.each(["grok", "qwen", "kimi", "copilot"] as const)("%s has no list, so the catalog stands in", async (runtime) => {
  const models = await createRegistry().models(runtime);
  const own = CATALOG[runtime].models?.map((id) => ({ id, source: "catalog" }));
  expect(models.slice(0, own.length)).toMatchObject(own);
});
