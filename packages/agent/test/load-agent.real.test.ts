import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadAgent } from "@understudy/agent";
import type { scriptedServer } from "@understudy/testing";
import { expect, test, vi } from "vitest";
import { binaryOf, scratch } from "../../../test/real/harness.ts";
import { redisServer } from "../../state/test/support/redis-server.ts";
import { codesOf, harnessConfig, serve } from "./support/machine.ts";

const ACCOUNTS = ["anthropic", "openai", "gemini"]
  .map((provider) => `[[accounts]]\nid = "${provider}-prod"\nprovider = "${provider}"\napi_key = "key-${provider}"\n`)
  .join("");

/** An agent at `<home>/agents/helper`, whose real CLIs all talk to one scripted server. */
async function agentOf(toml: string, script: Parameters<typeof scriptedServer>[0], folders = scratch()) {
  const { root, home } = folders;
  const dir = join(root, "site/agents/helper");
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, "agent.toml"), toml);
  writeFileSync(join(root, "site/config.toml"), ACCOUNTS);
  vi.stubEnv("HOME", home);
  const server = await serve(script);
  const runtimes = {
    claude: { baseUrl: server.url },
    codex: { baseUrl: `${server.url}/v1` },
    gemini: { baseUrl: server.url },
  };
  return { agent: await loadAgent(dir, { runtimes }), server };
}

test("Claude gets the file's model and effort; when it is limited, Codex gets its own model and a clamped effort", async () => {
  const toml = `[runtime]\nprovider = "claude"\nfallback = "codex"
    [model]\npreferred = "claude-opus-5"\nfallbacks = ["openai/gpt-5.5"]\neffort = "max"`;
  const { agent, server } = await agentOf(toml, ({ protocol }) =>
    protocol === "anthropic" ? { error: "quota_exhausted" } : "done",
  );
  const response = await agent.execute({ prompt: "hi" });
  expect(response).toMatchObject({ text: "done", runtime: "codex", account: "openai-prod", effort: "xhigh" });
  expect(codesOf(response.warnings)).toEqual(expect.arrayContaining(["model_substituted", "effort_clamped"]));
  expect([server.requests[0], server.requests.at(-1)]).toMatchObject([
    { apiKey: "key-anthropic", model: "claude-opus-5", body: { output_config: { effort: "max" } } },
    { apiKey: "key-openai", model: "gpt-5.5", body: { reasoning: { effort: "xhigh" } } },
  ]);
});

test("the host's ANTHROPIC_BASE_URL gets the account that names it, and no other", async () => {
  const { root, home } = scratch();
  const gateway = await serve(["done"]);
  const account = `[[accounts]]\nid = "gateway"\napi_key = "key-gateway"\npriority = 99\nbase_url = "${gateway.url}/"\n`;
  writeFileSync(join(root, "agent.toml"), "");
  writeFileSync(join(root, "config.toml"), ACCOUNTS + account);
  vi.stubEnv("HOME", home);
  vi.stubEnv("ANTHROPIC_BASE_URL", gateway.url);
  const agent = await loadAgent(root, { home: root });
  expect(await agent.execute({ prompt: "hi" })).toMatchObject({ text: "done", account: "gateway", warnings: [] });
  expect(await agent.describe()).toMatchObject([{ account: "gateway", endpoint: gateway.url }]);
  expect(gateway.requests).toMatchObject([{ apiKey: "key-gateway" }]);
});

test('runtime = "gemini" answers, on its own provider\'s account', async () => {
  const { agent, server } = await agentOf('runtime = "gemini"\n[model]\npreferred = "gemini-2.5-flash"', ["done"]);
  expect(await agent.execute({ prompt: "hi" })).toMatchObject({ text: "done", runtime: "gemini" });
  expect(server.requests).toMatchObject([{ protocol: "gemini", apiKey: "key-gemini" }]);
});

test.each([
  ['allowed_tools = ["Read"]', []],
  ['denied_tools = ["Bash"]', ["by-tool"]],
  ["computer_use = true", ["by-tool", "by-shell", "outside"]],
])("with [capabilities] %s, Claude can write %j", async (line, expected) => {
  const folders = scratch();
  const paths = {
    "by-tool": join(folders.workspace, "tool.txt"),
    "by-shell": join(folders.workspace, "shell.txt"),
    outside: join(folders.outside, "note.txt"),
  };
  const call = [
    { write: paths["by-tool"], content: "x" },
    { shell: `echo x > ${paths["by-shell"]}` },
    { write: paths.outside, content: "x" },
  ];
  const { agent, server } = await agentOf(`[capabilities]\n${line}`, [{ call }, "done"], folders);
  await agent.execute({ prompt: "hi", cwd: folders.workspace, permission: "full-access" });
  expect(server.requests.at(-1)?.toolResults).toHaveLength(3);
  expect(Object.keys(paths).filter((name) => existsSync(paths[name]))).toEqual(expected);
});

test("with UNDERSTUDY_STORE on Redis, an agent in another home honours a cooldown", async () => {
  const redis = await redisServer();
  vi.stubEnv("UNDERSTUDY_STORE", redis.url);
  const server = await serve([{ error: "quota_exhausted" }]);
  async function runInNewHome() {
    const { home } = scratch();
    writeFileSync(join(home, "agent.toml"), `runtime = "openai_compat"\napi_url = "${server.url}"\napi_key = "k"`);
    return (await loadAgent(home, { home })).execute({ prompt: "hi" }).catch(({ attempts }) => attempts[0].outcome);
  }
  expect([await runInNewHome(), await runInNewHome(), server.requests.length]).toEqual(["failed", "skipped", 1]);
});

test("AGENT_HARNESS_CONFIG rescues a CLI whose vendor has renamed a flag", async () => {
  const { root } = scratch();
  const binary = join(root, "claude");
  const renaming = `for word; do shift; case $word in
      --verbose) echo "error: unknown option '--verbose'" >&2; exit 1;; --chatty) word=--verbose;;
    esac; set -- "$@" "$word"; done`;
  writeFileSync(binary, `#!/bin/sh\n${renaming}\nexec ${binaryOf("claude")} "$@"\n`, { mode: 0o755 });
  const run = async () => (await agentOf("", ["done"])).agent.execute({ prompt: "hi" });
  harnessConfig({ claude: { binary } });
  await expect(run()).rejects.toThrow("--verbose");
  harnessConfig({ claude: { binary, rename_flags: { "--verbose": ["--chatty"] } } });
  expect((await run()).text).toBe("done");
});
