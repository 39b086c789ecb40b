import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Agent, loadAgent, openHome } from "@understudy/agent";
import { expect, test, vi } from "vitest";
import { codesOf, harnessConfig, machine, serve } from "./support/machine.ts";

const idsOf = async (agent: Agent) => (await agent.describe()).map(({ runtime }) => runtime);
const LIMIT = { error: { kind: "rate_limited", retryAfterMs: 600_000 } } as const;
const account = (id: string, more = "") => `[[accounts]]\nid = "${id}"\napi_key = "key-${id}"\n${more}\n`;

test.each([
  ["", ["claude"]],
  ['[runtime]\nprovider = "claude"   # first\nfallback = "antigravity"   # second', ["claude", "antigravity"]],
  ['[runtime]\nprovider = "agy"\nfallback = ["codex", "antigravity", "ollama"]', ["antigravity", "codex", "ollama"]],
  ['[runtime]\nprovider = ""\nfallback = "codex, grok-cli"', ["claude", "codex", "grok"]],
  ['runtime = "claude"', ["claude"]],
  ['runtime = "codex"', ["codex"]],
  ['runtime = "gemini"\nfallback = "antigravity"', ["gemini", "antigravity"]],
  ['[model]\napi_mode = "auto"\n[runtime]\nfallback = "codex"', ["claude", "anthropic_api", "codex"]],
  [
    '[model]\napi_mode = "Direct"\nfallbacks = ["openai/gpt-5.4", "xai/grok-4"]',
    ["anthropic_api", "openai_api", "xai"],
  ],
])("loads %j", async (toml, ids) => {
  const agent = await loadAgent(machine().agent(toml));
  expect(await idsOf(agent)).toEqual(ids);
  expect(agent).toMatchObject({ name: "helper", permission: "workspace-write", warnings: [] });
});

test("an unknown provider warns and means Claude; an unknown fallback is left out", async () => {
  const agent = await loadAgent(machine().agent('[runtime]\nprovider = "codx"\nfallback = "nobody"'));
  expect(await idsOf(agent)).toEqual(["claude"]);
  expect(agent.warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/agent\.toml: .*"codx"\. Did you mean "codex"\?.*Using claude\.$/),
    expect.stringMatching(/"nobody".*left out/),
  ]);
});

test.each([
  ["gpt-5.4", undefined],
  ["claude-opus-5", "claude-opus-5"],
  ["opus", "opus"],
])("standing in for an unknown provider, Claude is given %s as %s", async (preferred, model) => {
  const agent = await loadAgent(machine().agent(`runtime = "nobody"\n[model]\npreferred = "${preferred}"`));
  expect((await agent.describe()).map((target) => target.model)).toEqual([model]);
});

test("a utility model that no member serves is not sent to the first", async () => {
  const server = await serve(["ok"]);
  const toml = 'runtime = "openai_api"\n[model]\npreferred = "gpt-5.4"\nutility = "claude-haiku-4-5"';
  const agent = await loadAgent(machine().agent(toml), {
    runtimes: { openai_api: { baseUrl: server.url, apiKey: "o" } },
  });
  await agent.utility.execute({ prompt: "hi" });
  expect([server.requests[0]?.model, codesOf(agent.warnings)]).toEqual(["gpt-5.4", ["config_key_ignored"]]);
});

test("openai-compat posts to api_url with the model and clamped effort, and with no vendor's key", async () => {
  const { agent: folder, config } = machine();
  const server = await serve(["local answer"]);
  vi.stubEnv("OPENAI_API_KEY", "host-key");
  config(account("vendor", 'provider = "openai"'));
  const toml = `runtime = "openai-compat"\napi_url = "${server.url}/v1"\n[model]\npreferred = "openai/gpt-oss"\neffort = "max"`;
  const agent = await loadAgent(join(folder(toml), "agent.toml"));
  const response = await agent.execute({ prompt: "hi" });
  expect([response.text, codesOf(response.warnings)]).toEqual(["local answer", ["effort_clamped"]]);
  expect(server.requests).toMatchObject([
    { path: "/v1/chat/completions", body: { model: "openai/gpt-oss", reasoning_effort: "high" } },
  ]);
  expect(server.requests[0]?.apiKey).toBeUndefined();
  await agent.execute({ prompt: "hi", model: "other", effort: "low" });
  expect(server.requests[1]?.body).toMatchObject({ model: "other", reasoning_effort: "low" });
});

test("api_url gets api_key, or else only the accounts that name it", async () => {
  const { agent, config, write } = machine();
  const server = await serve(["ok"]);
  config(
    account("vendor", 'provider = "openai"') + account("proxy", `provider = "openai"\nbase_url = "${server.url}/v1/"`),
  );
  vi.stubEnv("PROXY_KEY", "from-variable");
  const toml = `[runtime]\nprovider = "openai"\napi_url = "${server.url}/v1"\n`;
  const file = write("key.txt", "\uFEFFfrom-file\r\n");
  for (const more of ["", 'api_key = "secret://env/PROXY_KEY"', `api_key = 'secret://file/${file}'`]) {
    await (await loadAgent(agent(toml + more))).execute({ prompt: "hi" });
  }
  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(["key-proxy", "from-variable", "from-file"]);
});

test.each([
  ["deepseek-flash", "deepseek", "deepseek-flash"],
  ["openrouter/anthropic/claude-sonnet-5", "openrouter", "anthropic/claude-sonnet-5"],
  ["unheard-of", "openai", "unheard-of"],
])("with no api_url, %s chooses the service", async (preferred, provider, model) => {
  const { agent } = machine();
  vi.stubEnv("GROQ_API_KEY", "the only key");
  const loaded = await loadAgent(agent(`runtime = "openai_compat"\n[model]\npreferred = "${preferred}"`));
  expect(await loaded.describe()).toMatchObject([{ runtime: "openai_compat", provider, model }]);
});

test("a fallback gets its own entry of fallbacks, and utility calls stay at medium", async () => {
  const { agent: folder } = machine();
  const server = await serve(({ protocol, model }) =>
    protocol === "anthropic" && model !== "claude-haiku-5-5" ? LIMIT : "ok",
  );
  const toml = `[runtime]\nprovider = "anthropic_api"\nfallback = "openai_api"
    [model]\npreferred = "claude-opus-5"\nfallbacks = ["gemini-3", "openai/gpt-5.4"]\neffort = "high"\nutility = "claude-haiku-5-5"`;
  const runtimes = {
    anthropic_api: { baseUrl: server.url, apiKey: "a" },
    openai_api: { baseUrl: `${server.url}/v1`, apiKey: "o" },
  };
  const agent = await loadAgent(folder(toml), { runtimes });
  expect(await agent.utility.execute({ prompt: "hi" })).toMatchObject({ model: "claude-haiku-5-5", effort: "medium" });
  expect(await agent.execute({ prompt: "hi" })).toMatchObject({ runtime: "openai_api", effort: "high" });
  expect(server.requests.map(({ model }) => model)).toEqual(["claude-haiku-5-5", "claude-opus-5", "gpt-5.4"]);
});

test("the home around an agent gives it accounts, rotation, a ledger and cooldowns that outlive it", async () => {
  const { agent, write, root, config } = machine();
  config(account("elsewhere"));
  const server = await serve(({ apiKey }) => (apiKey === "key-a" ? { error: { kind: "rate_limited" } } : "ok"));
  const rotation = "[rotation]\ncooldown_after_rate_limit_seconds = 3600\n";
  write("site/config.toml", rotation + account("spare", "priority = 0") + account("a", "priority = 1") + account("b"));
  const dir = agent('[model]\napi_mode = "direct"\naccount_pool = ["A", "b"]', "site/agents/dudu");
  const run = async () =>
    (await loadAgent(dir, { runtimes: { anthropic_api: { baseUrl: server.url } } })).execute({ prompt: "hi" });
  expect([(await run()).account, (await run()).account]).toEqual(["b", "b"]);
  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(["key-a", "key-b", "key-b"]);
  const home = await openHome({ home: join(root, "site") });
  expect((await home.costs({ account: "b" })).ledger).toMatchObject([{ attempts: 2, usage: { inputTokens: 200 } }]);
  expect(await home.health()).toMatchObject([{ account: "a", state: "rate-limited" }]);
});

test("the home is the option, else the one around the agent, else UNDERSTUDY_HOME, else ~/.understudy", async () => {
  const { agent, write, root, config, program } = machine();
  program("claude");
  const dir = agent("", "site/agents/one");
  const accountOf = async (home?: string) => (await (await loadAgent(dir, { home })).describe())[0]?.account;
  config(account("default"));
  expect(await accountOf()).toBe("default");
  for (const name of ["variable", "option"]) write(`${name}/config.toml`, account(name));
  vi.stubEnv("UNDERSTUDY_HOME", join(root, "variable"));
  expect(await accountOf()).toBe("variable");
  write("site/config.toml", account("around"));
  expect([await accountOf(), await accountOf(join(root, "option"))]).toEqual(["around", "option"]);
  expect(existsSync(join(root, "site/state"))).toBe(false);
});

test("an encrypted account reaches its own provider only", async () => {
  const { agent, config, write } = machine();
  const server = await serve(["ok"]);
  write(
    "user/.understudy/.keyfile",
    Uint8Array.from({ length: 32 }, (_, index) => index),
    0o600,
  );
  config(`[[accounts]]\nid = "openai-prod"\ntype = "api_key"\nprovider = "openai"
    api_key_enc = "AAECAwQFBgcICQoLInq3drWJpzbmJO7mSzbt3eDgmJ8PauoxUiTX"`);
  const runtimes = { anthropic_api: { baseUrl: server.url }, openai_api: { baseUrl: server.url } };
  const loaded = await loadAgent(agent('runtime = "anthropic_api"\nfallback = "openai_api"'), { runtimes });
  expect((await loaded.execute({ prompt: "hi" })).account).toBe("openai-prod");
  expect(server.requests).toMatchObject([{ protocol: "responses", apiKey: "example-key" }]);
});

test.each([
  ['[antigravity]\nauth = "api_key"', "google"],
  ['[Antigravity]\nAuth = " API-Key "', "google"],
  ['[antigravity]\nauth = "login"', undefined],
  ["", undefined],
])("with %j, Antigravity's account is %s", async (section, expected) => {
  const { agent, config, program } = machine();
  program("agy");
  config(`${account("google", 'provider = "gemini"')}${section}`);
  const [target] = await (await loadAgent(agent('runtime = "antigravity"'))).describe();
  expect([target?.account, target?.unavailable]).toEqual([expected, undefined]);
});

test("an account that cannot be decrypted is left out, and the agent says so", async () => {
  const { agent, config } = machine();
  config('[[accounts]]\nid = "openai-prod"\ntype = "api_key"\nprovider = "openai"\napi_key_enc = "..."');
  const loaded = await loadAgent(agent('runtime = "openai_api"'));
  expect(codesOf(loaded.warnings)).toEqual(["account_left_out"]);
  expect((await loaded.describe())[0]?.unavailable).toContain("OPENAI_API_KEY");
});

// Antigravity is not among the pinned binaries, so this shows only what we give it.
test.each([
  ['auth = "api_key"', "key [given]", undefined, "gemini"],
  ['auth = "login"', "key []", "gemini", undefined],
  ["", "key []", "gemini", "gemini"],
])(
  "unverified: Antigravity takes over from an absent Claude, with [antigravity] %j",
  async (line, text, before, after) => {
    const { agent, config, program, write } = machine();
    program(
      "agy",
      `echo '{"event":"result","result":{"status":"SUCCESS","response":"key ['"\${GEMINI_API_KEY:+given}"']"}}'`,
    );
    const settings = write("user/.gemini/antigravity-cli/settings.json", JSON.stringify({ modelProvider: before }));
    config(`[antigravity]\n${line}`);
    vi.stubEnv("GEMINI_API_KEY", "host-key");
    const toml = '[runtime]\nprovider = "claude"\nfallback = "antigravity"\n[capabilities]\ncomputer_use = true';
    const response = await (await loadAgent(agent(toml))).execute({ prompt: "hi" });
    expect(response).toMatchObject({ runtime: "antigravity", text });
    expect(JSON.parse(readFileSync(settings, "utf8")).modelProvider).toBe(after);
  },
);

test("a cwd moves the working folder alone; a bad one warns and means the agent's own", async () => {
  const { agent: folder, program, root } = machine();
  program("where", "pwd");
  harnessConfig({ where: { binary: "where", template: [] } });
  const dir = folder('runtime = "where"\n[capabilities]\ncomputer_use = true');
  const agent = await loadAgent(dir);
  expect((await agent.execute({ prompt: "hi" })).text).toBe(dir);
  expect((await agent.execute({ prompt: "hi", cwd: root })).text).toBe(root);
  const lost = await agent.execute({ prompt: "hi", cwd: join(root, "gone") });
  expect([lost.text, codesOf(lost.warnings)]).toEqual([dir, ["cwd_replaced"]]);
});

test("MCP servers start from the agent's folder, with their secrets, wherever the run works", async () => {
  const { agent, write, root } = machine();
  const server = await serve([{ call: { tool: "whoami", server: "staff", input: {} } }, "done"]);
  write("helper/server.mjs", readFileSync(new URL("./fixtures/mcp-server.mjs", import.meta.url)));
  mkdirSync(join(root, "elsewhere"));
  vi.stubEnv("STAFF_NAME", "dudu");
  const toml = `runtime = "openai_compat"\napi_url = "${server.url}"
    [mcp_servers.staff]\ncommand = '${process.execPath}'\nargs = ["./server.mjs"]\nenv = { Agent_Id = "secret://env/STAFF_NAME" }
    [mcp_servers.off]\ncommand = "absent"\nenabled = false`;
  const { toolCalls } = await (await loadAgent(agent(toml))).execute({ prompt: "hi", cwd: join(root, "elsewhere") });
  expect(toolCalls).toMatchObject([{ name: "mcp__staff__whoami", output: "dudu" }]);
});

test.each(["", "computer_use = true", 'allowed_tools = ["Read"]'])(
  "with %j an HTTP fallback still answers",
  async (line) => {
    const server = await serve(["ok"]);
    const toml = `[runtime]\nfallback = "openai_compat"\napi_url = "${server.url}"\n[capabilities]\n${line}`;
    expect((await (await loadAgent(machine().agent(toml))).execute({ prompt: "hi" })).runtime).toBe("openai_compat");
  },
);

test("AGENT_HARNESS_CHAIN replaces the file's runtimes, says so in each run, and passes on no foreign model", async () => {
  const { agent } = machine();
  const server = await serve(["ok"]);
  vi.stubEnv("AGENT_HARNESS_CHAIN", "ollama,claude");
  const toml = '[model]\npreferred = "claude-opus-5"';
  const loaded = await loadAgent(agent(toml), { runtimes: { ollama: { baseUrl: server.url } } });
  expect((await loaded.describe()).map(({ model }) => model)).toEqual([undefined, "claude-opus-5"]);
  const events = [];
  for await (const event of loaded.stream({ prompt: "hi" })) events.push(event);
  expect(events[0]).toMatchObject({ type: "warning", code: "chain_overridden" });
  expect(events.at(-1)).toMatchObject({
    response: { runtime: "ollama", warnings: [{ code: "chain_overridden" }, {}] },
  });
  expect(JSON.stringify(server.requests[0]?.body)).not.toContain("claude");
});
