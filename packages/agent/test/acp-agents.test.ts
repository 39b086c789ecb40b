import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRegistry, loadAgent } from "@understudy/agent";
import { memoryStore } from "@understudy/core";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";

const PLAIN = join(import.meta.dirname, "../../runtime-cli-generic/test/plain-acp-agent.mjs");

function load(toml: string) {
  const { workspace, home } = scratch();
  writeFileSync(join(workspace, "agent.toml"), toml);
  return loadAgent(workspace, { home, store: memoryStore() });
}

test("agent.toml defines an ACP agent, however its keys are typed", async () => {
  vi.stubEnv("WANTED", "from-the-host");
  const lines = ['\uFEFFruntime = "acme"', "[capabilities]", "computer_use = true", "[ACP-Agents.Acme]"];
  const program = [`Command = '${process.execPath}'`, `args = ['${PLAIN}']`, 'env = { MODE = "secret://env/WANTED" }'];
  const agent = await load([...lines, ...program].join("\r\n"));
  const { text, runtime, warnings } = await agent.execute({ prompt: '[["env","MODE"]]' });
  expect([text, runtime, warnings]).toEqual(['["from-the-host"]', "acme", []]);
});

test.each([
  ['[acp_agents.claude]\ncommand = "x"', /agent\.toml.*\[acp_agents\.claude\] has the name of another runtime/],
  ["[acp_agents.acme]\nargs = []", /agent\.toml.*needs a command/],
  ['[acp_agents.acme]\ncommand = "x"\nargs = "acp"', /agent\.toml.*acme\.args must be a list/],
])("%j is refused", async (toml, message) => {
  await expect(load(toml)).rejects.toThrow(message);
});

test("AGENT_HARNESS_CONFIG defines one, and refuses to put one in a built-in's place", async () => {
  vi.stubEnv("AGENT_HARNESS_CONFIG", JSON.stringify({ acme: { binary: process.execPath, acp: [PLAIN] } }));
  const request = { prompt: "Echo this.", cwd: scratch().workspace, permission: "full-access" } as const;
  expect((await createRegistry().runtime("acme").execute(request)).text).toBe("Echo this.");
  vi.stubEnv("AGENT_HARNESS_CONFIG", JSON.stringify({ qwen: { acp: ["--acp"] } }));
  expect(() => createRegistry()).toThrow("qwen is built in");
});
