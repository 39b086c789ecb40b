import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type ServerScript, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { leftoverProcesses, scratch } from "../../../test/real/harness.ts";
import { startExample, startRedis } from "../../shared/test/start.ts";

const sample = new URL("../sample", import.meta.url);
const FIX_SUBTOTAL = { shell: "sed -i 's/item.cents/item.cents * item.quantity/' cart.mjs" };
const FIX_DISCOUNT = { shell: "sed -i 's|cents - percent|cents - (cents * percent) / 100|' cart.mjs" };

/** The real Claude Code and Codex, each on a scripted endpoint. */
async function setUp(claudeScript: ServerScript, codexScript: ServerScript, extraEnv = {}) {
  const [anthropic, openai] = await Promise.all([scriptedServer(claudeScript), scriptedServer(codexScript)]);
  onTestFinished(async () => void (await Promise.all([anthropic.close(), openai.close()])));
  function startJob(command = ["node", "check.mjs"], flags: string[] = []) {
    const { home, workspace } = scratch();
    cpSync(sample, workspace, { recursive: true });
    const env = {
      HOME: home,
      ANTHROPIC_API_KEY: "sk-ant-dummy-key",
      ANTHROPIC_BASE_URL: anthropic.url,
      OPENAI_API_KEY: "sk-dummy-key",
      OPENAI_BASE_URL: `${openai.url}/v1`,
      ...extraEnv,
    };
    return { workspace, ...startExample("ci-bot", [...flags, "--real", "--", ...command], { cwd: workspace, env }) };
  }
  return { anthropic, openai, startJob };
}

test("Codex takes over from Claude, in place or in a copy, and the next job skips Claude", async () => {
  const { anthropic, openai, startJob } = await setUp(
    [{ call: FIX_SUBTOTAL }, { error: { kind: "quota_exhausted", retryAfterMs: 3_600_000 } }],
    [{ call: FIX_SUBTOTAL }, { call: FIX_DISCOUNT }, "Fixed."],
    { REDIS_URL: await startRedis() },
  );
  const first = startJob();
  expect(await first.ended).toMatchObject({ code: 0, output: expect.stringContaining("Finished by codex") });
  expect(readFileSync(join(first.workspace, "cart.mjs"), "utf8")).toMatch(/cents \* item\.quantity,.*\/ 100/s);
  expect(openai.requests[0]?.prompt).toMatch(/<handoff>.*item\.quantity.*UNDONE.*cart\.mjs/s);

  anthropic.play(["Unused."]);
  openai.play([{ call: FIX_SUBTOTAL }, { call: FIX_DISCOUNT }, "Fixed."]);
  const second = startJob(undefined, ["--patch", "../fix.patch"]);
  expect(await second.ended).toMatchObject({ code: 0, output: expect.stringContaining("claude skipped") });
  expect(readFileSync(join(second.workspace, "cart.mjs"), "utf8")).not.toContain("quantity");
  expect(readFileSync(join(second.workspace, "../fix.patch"), "utf8")).toContain("item.quantity");
  expect(anthropic.requests).toEqual([]);
});

test("a claim that the tests pass is not accepted", async () => {
  const { openai, startJob } = await setUp(["All fixed."], ["All fixed."]);
  expect(await startJob().ended).toMatchObject({ code: 1, output: expect.stringContaining("Not fixed") });
  expect(openai.requests[0]?.prompt).toContain("The tests still fail");
});

test("when everyone is down, it says when to try again", async () => {
  const { startJob } = await setUp([{ error: "quota_exhausted" }], [{ error: "usage_limit" }]);
  expect(await startJob().ended).toMatchObject({ code: 75, output: expect.stringMatching(/Try again after \d{4}-/) });
});

test.each([
  ["an agent", undefined],
  ["the tests", ["sh", "-c", "touch started; sleep 600 & wait"]],
])("cancelling during %s leaves no process", async (_when, command) => {
  const { startJob } = await setUp([{ call: { shell: "touch started; sleep 100" } }], ["Unused."]);
  const { child, ended, workspace } = startJob(command);
  await vi.waitFor(() => expect(existsSync(join(workspace, "started"))).toBe(true), 90_000);
  child.kill("SIGTERM");
  expect((await ended).code).toBe(130);
  expect(await leftoverProcesses(workspace)).toEqual([]);
});

test("the tests are not handed the keys", async () => {
  const { startJob } = await setUp(["Unused."], ["Unused."]);
  const { ended } = startJob(["sh", "-c", "! env | grep dummy-key"]);
  expect(await ended).toEqual({ code: 0, output: "The tests already pass.\n" });
});

test("confined, an agent fixes a copy and finds no key", async () => {
  const { anthropic, startJob } = await setUp(
    [{ call: { shell: "env" } }, { call: FIX_SUBTOTAL }, { call: FIX_DISCOUNT }, "Fixed."],
    ["Unused."],
  );
  const { ended, workspace } = startJob(undefined, ["--confine", "--patch", "../fix.patch"]);
  expect(await ended).toMatchObject({ code: 0, output: expect.stringContaining("Finished by claude") });
  expect(readFileSync(join(workspace, "../fix.patch"), "utf8")).toContain("item.quantity");
  const [environment] = anthropic.requests[1]?.toolResults ?? [];
  expect(environment).toContain("HTTPS_PROXY=http://127.0.0.1:");
  expect(environment).not.toContain("dummy-key");
});
