import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type AgentRequest, type AgentResponse, defineTool } from "@understudy/core";
import { type CliOptions, cliRuntime, type LiveDriver } from "@understudy/runtime-cli-generic/internal";
import { expect, onTestFinished, test, vi } from "vitest";

/** Answers each line with its process id. Which process serves a turn is ours to decide, so it needs no real CLI. */
const PROGRAM = `#!/bin/sh
while read -r line; do
  case "$line" in *crash*) exit 3;; *slow*) : > "waiting-$$"; until [ -e go ]; do sleep 0.05; done;; esac
  echo "{\\"pid\\":$$}"
done`;

const SLOWLY = { timeout: 30_000 };
const prompt = "Go.";

function isAlive({ text }: Pick<AgentResponse, "text">) {
  try {
    return process.kill(Number(text), 0);
  } catch {
    return false;
  }
}

function setUp(options: CliOptions = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "connections-"));
  const binary = join(cwd, "cli");
  writeFileSync(binary, PROGRAM, { mode: 0o755 });
  vi.stubEnv("UNDERSTUDY_HOME", join(cwd, "home"));
  const bridges: { url: string; headers?: Record<string, string> }[] = [];
  const driver: LiveDriver = {
    plan: () => ({ args: [] }),
    connect(first, send) {
      const sessionId = first.resume?.id ?? crypto.randomUUID();
      if (first.mcpServers.understudy) bridges.push(first.mcpServers.understudy as (typeof bridges)[number]);
      let answer: (text: string) => void;
      return {
        open: async () => undefined,
        record: ({ pid }) => answer(String(pid)),
        runTurn: (turn) =>
          new Promise((resolve) => {
            answer = (text) => resolve({ text, sessionId });
            send(turn.prompt.slice(-20));
          }),
      };
    },
  };
  const entry = {
    id: "fake",
    binary,
    args: [],
    provider: "openai",
    auth: { keyVariable: "FAKE_KEY" },
    features: { resume: true, system: true, mcp: true, usage: "live" },
    permissions: { "read-only": ["native"], "workspace-write": ["native"] },
  } as const;
  const printMode = () => expect.unreachable("print mode");
  const runtime = cliRuntime(
    entry,
    { apiKey: "key-one-0000", keepAliveMs: 600_000, ...options },
    {
      plan: printMode,
      decode: printMode,
      live: { canAsk: true, canSteer: false, load: async () => driver },
    },
  );
  onTestFinished(async () => {
    await runtime.close?.();
    vi.unstubAllEnvs();
    rmSync(cwd, { recursive: true });
  });
  const ask = (request: Partial<AgentRequest> = {}) => runtime.execute({ prompt, cwd, ...request });
  return { runtime, cwd, ask, bridges };
}

const tool = (execute: () => string) =>
  defineTool({ description: "A tool.", input: { jsonSchema: {}, validate: () => ({}) }, execute });

test("the same conversation gets the same process, whatever its prompt, cap and timeout", async () => {
  const { ask } = setUp();
  const first = await ask();
  const second = await ask({ prompt: "More.", session: first.session, maxCostUsd: 1, timeoutMs: 60_000 });
  expect([second.text, (await ask({ session: second.session })).text]).toEqual([first.text, first.text]);
});

test.each<[string, Partial<AgentRequest>]>([
  ["conversation", { session: undefined }],
  ["credential", { credentials: { openai: { apiKey: "key-two-0000" } } }],
  ["tenant", { tenant: "other" }],
  ["folder", { cwd: import.meta.dirname }],
  ["permission", { permission: "read-only" }],
  ["trust in the folder", { trustWorkspace: true }],
  ["model", { model: "other" }],
  ["system text", { system: "Other." }],
  ["set of tools", { tools: { other: tool(() => "") } }],
  ["need for approval", { approve: () => true }],
])("another %s gets another process", async (_, change) => {
  const { ask } = setUp();
  const { text, session } = await ask();
  expect((await ask({ session, ...change })).text).not.toBe(text);
});

test("two turns of one conversation at once get a process each, and one is kept", async () => {
  const { ask, cwd } = setUp();
  const { session } = await ask();
  const running = Promise.all([ask({ prompt: "slow", session }), ask({ prompt: "slow", session })]);
  // Neither may end before the other has begun, or they would not be at once.
  await vi.waitUntil(() => readdirSync(cwd).filter((name) => name.startsWith("waiting-")).length === 2, SLOWLY);
  writeFileSync(join(cwd, "go"), "");
  const both = await running;
  expect(both[0].text).not.toBe(both[1].text);
  await vi.waitUntil(() => both.filter(isAlive).length === 1, SLOWLY);
});

test("a process that holds a later turn than the session's is not used, though its answers were the same", async () => {
  const { ask } = setUp();
  const first = await ask();
  await ask({ session: first.session });
  expect((await ask({ session: first.session })).text).not.toBe(first.text);
});

test("a session is resumed only while its turn's ticket is there, which any host may take", async () => {
  const { ask, cwd } = setUp();
  const { text, session } = await ask();
  rmSync(join(cwd, "home/understudy-resume-v1", session.vendor?.turnId ?? "none"));
  const next = await ask({ session });
  expect([next.text === text, next.warnings.map(({ code }) => code)]).toEqual([false, ["session_not_resumed"]]);
});

test("a kept process continues its conversation under a home that cannot be written", async () => {
  const { ask, cwd } = setUp();
  vi.stubEnv("UNDERSTUDY_HOME", join(cwd, "cli", "not-a-folder"));
  const { text, session } = await ask();
  expect(await ask({ session })).toMatchObject({ text, warnings: [] });
});

test("past the limit, the one that has been idle longest ends", async () => {
  const { ask } = setUp({ maxIdleConnections: 2 });
  const [oldest, idlest] = [await ask(), await ask()];
  await ask({ session: oldest.session });
  const newest = await ask();
  await vi.waitUntil(() => !isAlive(idlest), SLOWLY);
  expect([oldest, newest].map(isAlive)).toEqual([true, true]);
});

test("one ends after keepAliveMs, and with none at the end of its turn", async () => {
  const kept = await setUp({ keepAliveMs: 50 }).ask();
  await vi.waitUntil(() => !isAlive(kept), SLOWLY);
  expect(isAlive(await setUp({ keepAliveMs: 0 }).ask({ approve: () => true }))).toBe(false);
});

test("close() ends the idle ones, lets a running turn finish, and leaves the runtime usable", async () => {
  const { runtime, cwd, ask, bridges } = setUp();
  const idle = await ask();
  const running = ask({ prompt: "slow", tools: { one: tool(() => "") } });
  await vi.waitUntil(() => bridges.length === 1, SLOWLY);
  await runtime.close?.();
  expect(isAlive(idle)).toBe(false);
  writeFileSync(join(cwd, "go"), "");
  expect(isAlive(await running)).toBe(false);
  expect(isAlive(await ask({ session: idle.session }))).toBe(true);
});

test("a process that crashes on the prompt is replaced once, and then the turn fails", async () => {
  const { ask } = setUp();
  const { session } = await ask();
  await expect(ask({ prompt: "crash", session })).rejects.toMatchObject({
    kind: "crashed",
    message: expect.stringContaining("code 3"),
  });
});

test("an idle connection's bridge runs no tool", async () => {
  const { ask, bridges } = setUp();
  const execute = vi.fn(() => "ran");
  await ask({ tools: { act: tool(execute) } });
  const { connectServers } = await import("@understudy/mcp");
  const { tools, close } = await connectServers({ bridge: bridges[0] as (typeof bridges)[number] });
  onTestFinished(close);
  const { signal } = new AbortController();
  await expect(tools.mcp__bridge__act?.execute({}, { signal })).rejects.toThrow("The turn has ended.");
  expect(execute).not.toHaveBeenCalled();
});

test.each([{ keepAliveMs: -1 }, { keepAliveMs: Number.NaN }, { keepAliveMs: "5000" }, { maxIdleConnections: 0 }])(
  "%o is refused by name",
  (options) => expect(() => setUp(options as CliOptions)).toThrow(Object.keys(options)[0]),
);
