import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { failover } from "@understudy/failover";
import { claude, codex } from "@understudy/runtime-bespoke";
import { scriptedRuntime } from "@understudy/testing";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { leftoverProcesses, scratch } from "../../../test/real/harness.ts";
import { BIN } from "../../cli/test/shell.ts";
import { failureOf } from "../../core/test/collect.ts";
import { API_KEY, live, serve } from "./live.ts";

const migration = { call: { shell: "echo migrated-v42 | tee -a db.log" } };
const MIGRATED = /\[completed\] "Bash".*tee -a db\.log.*-> "migrated-v42/;

async function pair(claudeScript, codexScript) {
  const { home, workspace: cwd } = scratch();
  vi.stubEnv("HOME", home);
  const [anthropic, openai] = [await serve(claudeScript), await serve(codexScript)];
  const first = claude({ apiKey: API_KEY, baseUrl: anthropic.url });
  const second = codex({ apiKey: API_KEY, baseUrl: `${openai.url}/v1` });
  return { home, cwd, anthropic, openai, first, second };
}

test("Claude migrates, every vendor fails, and the retry tells Codex", async () => {
  const { cwd, openai, first, second } = await pair(
    [migration, { error: "usage_limit" }],
    [{ error: "usage_limit" }, "Done."],
  );
  const { kind, session } = await failureOf(failover([first, second]).execute({ prompt: "Migrate.", cwd }));
  const response = await second.execute({ prompt: "Migrate.", cwd, session: JSON.parse(JSON.stringify(session)) });
  expect([kind, response.text]).toEqual(["exhausted", "Done."]);
  expect(openai.requests[1]?.prompt).toMatch(MIGRATED);
});

test.each([
  ["--session", "chat.json"],
  ["--run-id", "job-1"],
])("after kill -9 under Claude, the same command with %s tells Codex", async (...flag) => {
  const { home, cwd, anthropic, openai } = await pair([migration, { delayMs: Infinity }], ["Done."]);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: anthropic.url,
    OPENAI_API_KEY: API_KEY,
    OPENAI_BASE_URL: `${openai.url}/v1`,
  };
  const start = (runtime) =>
    spawn(process.execPath, [BIN, "run", "Migrate.", "--runtime", runtime, ...flag], { cwd, env, stdio: "ignore" });
  const killed = start("claude");
  const saved = flag[0] === "--session" ? join(cwd, "chat.json.turn") : join(home, ".understudy/state/records-journal");
  const isSaved = async () => (await once(spawn("grep", ["-rqs", "tool-result", saved]), "exit"))[0] === 0;
  await vi.waitUntil(async () => anthropic.requests.length === 2 && (await isSaved()), {
    timeout: 120_000,
    interval: 200,
  });
  killed.kill("SIGKILL");
  await once(killed, "exit");

  expect(await once(start("codex"), "exit")).toEqual([0, null]);
  expect(openai.requests[0]?.prompt).toMatch(MIGRATED);
  expect(readFileSync(join(cwd, "db.log"), "utf8")).toBe("migrated-v42\n");
  expect(await leftoverProcesses(cwd)).toEqual([]);
});

test.each(["claude", "codex"] as const)(
  "on %s, a refund made before the reader left is known to the next turn",
  async (vendor) => {
    const { runtime, cwd, sent } = await live(vendor, ({ prompt, toolResults }) => {
      if (prompt.includes("Did it work?")) return "Yes.";
      return toolResults.length === 0 ? { call: { tool: "refund", input: { order: 1042 } } } : { delayMs: Infinity };
    });
    const tools = {
      refund: {
        description: "Refunds an order.",
        input: z.object({ order: z.number() }),
        execute: () => "Refunded $40.",
      },
    };
    const run = runtime.stream({ prompt: "Refund order 1042.", cwd, tools });
    for await (const event of run) if (event.type === "tool-result") break;
    const { session } = await failureOf(run.response);
    await runtime.execute({ prompt: "Did it work?", cwd, tools, session });
    expect(sent(-1)).toMatch(/\[completed\] \\+"refund\\+".*1042.*Refunded \$40/);
  },
);

test("Codex takes turn 4 knowing turns 1 to 3, and Claude leaves the session in which it failed", async () => {
  const turns = [1, 2, 3].flatMap((turn) => [{ call: { shell: `echo claude-step-${turn}` } }, `Turn ${turn} done.`]);
  const { cwd, anthropic, openai, first, second } = await pair(
    [...turns, { call: { shell: "echo claude-step-4" } }, { error: "usage_limit" }, "Turn 5 done."],
    [{ call: { shell: "echo codex-step" } }, "Turn 4 done."],
  );
  const responses = [];
  for (const turn of [1, 2, 3, 4, 5]) {
    const session = responses.at(-1)?.session;
    responses.push(await failover([first, second]).execute({ prompt: `Turn ${turn}.`, cwd, session }));
  }
  expect(responses.map(({ runtime }) => runtime)).toEqual(["claude", "claude", "claude", "codex", "claude"]);
  for (const turn of [1, 2, 3, 4])
    expect(openai.requests[0]?.prompt).toMatch(new RegExp(`-> \\\\?"claude-step-${turn}`));
  const back = anthropic.requests.at(-1);
  expect(back?.toolResults).toEqual([]);
  expect(back?.prompt).toMatch(/claude-step-1.*claude-step-2.*claude-step-3.*claude-step-4.*codex-step.*Turn 4 done/s);
  expect(responses[4].session.vendor.id).not.toBe(responses[2].session.vendor.id);
  // Claude's figures add up over resumes, and those of its failed turn must not be counted again.
  expect(responses[4].usage.outputTokens).toBe(20);
});

test.each(["claude", "codex"] as const)(
  "%s hears of all 500 changes, and can read the whole record",
  async (vendor) => {
    const { runtime, cwd, server } = await live(vendor, ({ prompt, toolResults }) => {
      const path = /^\/\S+earlier-work\.txt$/m.exec(prompt)?.[0];
      return toolResults.length === 0 ? { call: { shell: `grep -o needle-in-the-middle ${path}` } } : "Done.";
    });
    const log = `${"ok\n".repeat(200_000)}needle-in-the-middle${"ok\n".repeat(200_000)}FAIL cart.test.ts`;
    const toolCalls = [
      ...Array.from({ length: 500 }, (_, index) => ({ name: "write", input: { path: `file-${index}.ts` } })),
      { name: "send_email", input: { body: log, to: "billing" } },
    ];
    const accept = (response) => response.runtime === vendor || log;
    const { warnings } = await failover([scriptedRuntime([{ toolCalls, text: "Done." }]), runtime], { accept }).execute(
      { prompt: "Go.", cwd },
    );
    const told = server.requests[0]?.prompt ?? "";
    expect(new Set(told.match(/file-\d+/g)).size).toBe(500);
    expect([/stopped: .*FAIL cart/.test(told), told.includes('"to":"billing"'), told.includes("needle")]).toEqual([
      true,
      true,
      false,
    ]);
    expect(server.requests[1]?.toolResults[0]).toContain("needle-in-the-middle");
    expect(warnings.map(({ code }) => code)).toContain("handoff_shortened");
  },
);
