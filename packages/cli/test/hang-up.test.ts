import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { BIN, serve, shell } from "./shell.ts";

const usage = { inputTokens: 10_000, outputTokens: 0 };

/** Starts a run that pays for one tool round and then waits for `go` to write more to stderr. */
async function midRun() {
  const { json, write, env, workspace } = shell();
  let go = () => {};
  const allowed = new Promise<void>((resolve) => {
    go = resolve;
  });
  const server = await serve(async (_, index) => {
    if (index === 1) await allowed;
    return index < 2 ? { call: { name: "look", input: {} }, usage } : { delayMs: Infinity };
  });
  const account = `provider = "xai"\napi_key = "a-dummy-key"\nbase_url = "${server.url}/v1"`;
  write("../home/.understudy/config.toml", `[[accounts]]\n${account}`);
  write("agent.toml", `[runtime]\nprovider = "xai"\napi_url = "${server.url}/v1"\n[model]\npreferred = "grok-3"`);
  const child = spawn(process.execPath, [BIN, "run", "Hi", "--agent", "."], { cwd: workspace, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exit = once(child, "exit");
  await expect.poll(() => server.requests.length, { timeout: 30_000 }).toBe(2);
  return { child, go, exit, budget: async () => (await json(["costs"])).budgets[0] };
}

test.each(["SIGHUP", "a closed stderr"])("%s ends a run as SIGTERM does, with its spend recorded", async (cause) => {
  const { child, go, exit, budget } = await midRun();
  expect((await budget()).reservedUsd).toBeGreaterThan(0);
  if (cause === "SIGHUP") child.kill("SIGHUP");
  else child.stderr.once("close", go).destroy();
  expect(await exit).toEqual([130, null]);
  const { spentUsd, reservedUsd } = await budget();
  expect([spentUsd > 0, reservedUsd]).toEqual([true, 0]);
});
