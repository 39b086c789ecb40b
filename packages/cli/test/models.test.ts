import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { shell } from "./shell.ts";

test("models fetches only with --update, and then lists what it fetched", async () => {
  let requests = 0;
  const models = { a: { id: "grok-99", tool_call: true, cost: { input: 1, output: 2 } } };
  const server = createServer((_, response) => response.end(JSON.stringify({ xai: { models } }), () => requests++));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const { understudy } = shell({ UNDERSTUDY_MODELS_URL: `http://127.0.0.1:${server.address().port}` });
  expect((await understudy(["models", "grok"])).stdout).toMatch(/grok-4\.6 \(default\)/);
  expect(requests).toBe(0);
  expect(await understudy(["models", "--update"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Saved 1 /),
  });
  expect((await understudy(["models", "grok"])).stdout).toMatch(/grok-99 .*\$1\.00\/\$2\.00/);
  expect(requests).toBe(1);
});

test("run says when it ignores ./agent.toml", async () => {
  const { understudy, localAgent } = shell();
  expect((await understudy(["run", "hi"])).stderr).not.toContain("agent.toml");
  await localAgent(["hello"]);
  expect((await understudy(["run", "hi"])).stderr).toContain("./agent.toml is ignored. To use it, add --agent .");
  const used = await understudy(["run", "hi", "--agent", "."]);
  expect([used.stdout, used.stderr.includes("ignored")]).toEqual(["hello\n", false]);
});
