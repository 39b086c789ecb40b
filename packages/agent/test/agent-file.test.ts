import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadAgent } from "@understudy/agent";
import { initAgent } from "@understudy/agent/internal";
import { expect, test } from "vitest";
import { checkAgentFile } from "../src/agent/file/check-file.ts";
import { agentJsonSchema } from "../src/agent/file/schema.ts";
import { codesOf, machine } from "./support/machine.ts";

const WRITERS = '"Bash", "Write", "Edit", "MultiEdit", "NotebookEdit"';

test.each([
  ["allowed_tools = []", "workspace-write", undefined],
  ["computer_use = true", "full-access", undefined],
  [`denied_tools = [${WRITERS}]`, "read-only", undefined],
  ['denied_tools = "bash, write, edit, multiedit, notebookedit"', "read-only", undefined],
  [`approval_required_tools = [${WRITERS}]`, "read-only", undefined],
  [`denied_tools = [${WRITERS}]\nbrowser_via_bash = true`, "workspace-write", "denying Bash, Write"],
  ['allowed_tools = ["Read", "Grep"]', "read-only", "allowed_tools"],
  ['allowed_tools = ["Read", "Bash(git:*)"]', "workspace-write", "allowed_tools"],
  ['allowed_tools = ["Write"]\ndenied_tools = ["Write"]', "read-only", "allowed_tools"],
  ['denied_tools = ["Bash(rm:*)"]', "workspace-write", "denying Bash(rm:*)"],
  ['denied_tools = ["Bsah"]', "workspace-write", 'Did you mean "Bash"?'],
  ['denied_tools = ["Bash"]\ncomputer_use = true', "full-access", "denying Bash"],
  ['denied_tools = ["Bash"]', "workspace-write", undefined],
  ['denied_tools = ["Bash"]\n[runtime]\nprovider = "codex"', "workspace-write", "codex keeps its shell"],
])("[capabilities] %j is %s", async (lines, permission, reported) => {
  const agent = await loadAgent(machine().agent(`[capabilities]\n${lines}`));
  expect(agent.permission).toBe(permission);
  const warning = { code: "tool_restriction_unenforced", message: expect.stringContaining(reported ?? "") };
  expect(agent.warnings).toEqual(reported ? [warning] : []);
});

test("a file full of another program's keys loads without a word", async () => {
  const agent = await loadAgent(new URL("./fixtures/platform-agent", import.meta.url).pathname, {
    home: machine().home,
  });
  expect(agent.warnings).toEqual([]);
  expect(await agent.describe()).toMatchObject([
    { runtime: "claude", model: "claude-opus-5" },
    { runtime: "antigravity" },
  ]);
});

test("a BOM, CRLF, letter case and stray spaces change nothing", async () => {
  const typed =
    '\uFEFF[ Runtime ]\r\nPROVIDER = " Codex "\r\n[MODEL]\r\n" Preferred" = " gpt-5.4 "\r\nApi-Mode = "AUTO "\r\n';
  const agent = await loadAgent(machine().agent(typed));
  expect(agent.warnings).toEqual([]);
  expect(await agent.describe()).toMatchObject(
    ["codex", "openai_api"].map((runtime) => ({ runtime, model: "gpt-5.4" })),
  );
});

test.each([
  ["med", "medium"],
  ["X-High", "xhigh"],
  ["x_high", "xhigh"],
  [" MAX ", "max"],
  ["extreme", undefined],
])("effort %j is %s", (effort, expected) => {
  const codes: string[] = [];
  expect(checkAgentFile({ model: { effort } }, (code) => codes.push(code)).model?.effort).toBe(expected);
  expect(codes).toEqual(expected ? [] : ["config_key_ignored"]);
});

test.each([
  ['[runtime]\nfallbacks = ["codex"]', '"fallbacks" in [runtime] is ignored. Did you mean "fallback"?'],
  ["[capabilites]\ncomputer_use = true", 'Did you mean "capabilities"?'],
  ['[runtime]\neffort = "low"', "It belongs in [model]."],
  ['provider = "codex"', "It belongs in [runtime]."],
  ['[capabilities]\npermission = "read-only"', "The level follows from"],
  ["[budget]\nhard_stop = true", "[budget] is not enforced"],
  ['[runtime]\napi_url = "http://localhost:1/v1"', "api_url and api_key are ignored"],
  ['runtime = "cursor"\n[model]\napi_mode = "auto"', "cursor has no HTTP API"],
])("warns of %j", async (toml, advice) => {
  const { warnings } = await loadAgent(machine().agent(toml));
  expect(codesOf(warnings)).toEqual(["config_key_ignored"]);
  expect(warnings[0]?.message).toContain(advice);
});

test.each([
  ['[runtime]\napi_key = "hunter2"\nprovider = codex', /^(?!.*hunter2).*line 3, column 12: .*key = "text"/s],
  ["[runtime]\nprovider = 3", /\[runtime\] provider must be text in quotes/],
  ['[runtime]\nfallback = ["a", 1]', /\[runtime\] fallback.* must be text in quotes/],
  ['[runtime]\napi_url = "localhost:8080"', /api_url must be an address in quotes that starts with http/],
  ['[capabilities]\ncomputer_use = "false"', /computer_use must be true or false, without quotes/],
  ['model = "opus"', /model must be a table/],
  ["[[runtime]]", /runtime must be a table/],
  ['[runtime]\nprovider = "claude"\nProvider = "codex"', /"provider" and "Provider" are the same key/],
  ['[mcp_servers.x]\nargs = ["a"]', /\[mcp_servers.x\] needs either a command/],
  ['[mcp_servers."a b"]\ncommand = "x"', /cannot name an MCP server/],
  [
    '[mcp_servers.x]\ncommand = "x"\nenv = { A = "secret://env/UNSET" }',
    /env.A is unusable: The variable UNSET is not set/,
  ],
  ['[mcp_servers.x]\ncommand = "x"\nenv = { A = "secret://vault/x" }', /must be secret:\/\/env\/NAME/],
  [Buffer.from("\uFEFF[runtime]", "utf16le"), /Save it as UTF-8/],
  ['[runtime]\nprovider =\u00A0"codex"', /line 2, column 11: .*invisible character U\+00A0/],
  ['[runtime]\rprovider = "codex"', /line 1, column 10: .*invisible character U\+000D/],
  ["format = 2", /format 2, from a newer Understudy/],
  [`a = ${"[".repeat(65)}${"]".repeat(65)}`, /line 1.*nested/],
  [`a = ${"[".repeat(100_000)}`, /line 1.*nested/],
  [`# ${"x".repeat(2 ** 18)}`, /larger than the limit of 262144 bytes/],
])("refuses bad file %#, naming it and the fix", async (toml, cause) => {
  const dir = machine().agent(toml);
  const error = await loadAgent(dir).catch((thrown) => thrown);
  expect(error).toMatchObject({ kind: "invalid_request", message: expect.stringMatching(cause) });
  expect(error.message.startsWith(join(dir, "agent.toml"))).toBe(true);
});

test("names a missing file, and a fault in the home's config", async () => {
  const { root, agent, config } = machine();
  await expect(loadAgent(root)).rejects.toThrow(`${join(root, "agent.toml")} does not exist`);
  const path = config('[antigravity]\nauth = "logn"');
  await expect(loadAgent(agent(""))).rejects.toThrow(
    `${path}: Unknown [antigravity] auth "logn". Did you mean "login"?`,
  );
});

test("the shipped JSON Schema is current (`npm run schema` in this package writes it)", () => {
  expect(JSON.parse(readFileSync(new URL("../agent.schema.json", import.meta.url), "utf8"))).toEqual(agentJsonSchema());
});

test("init writes a file that loads as it is and with its settings uncommented, and overwrites nothing", async () => {
  const { root, agent } = machine();
  const dir = join(root, "new/agent");
  const { path, text } = await initAgent(dir, { runtimes: ["Codex", "claude", "openai-compat"] });
  expect((await (await loadAgent(path)).describe()).map(({ runtime }) => runtime)).toEqual([
    "codex",
    "claude",
    "openai_compat",
  ]);
  const uncommented = await loadAgent(agent(text.replace(/^# (?=\w+ = |\[)/gm, "")));
  expect(uncommented).toMatchObject({ permission: "read-only", warnings: [] });
  await expect(initAgent(dir)).rejects.toThrow("already exists");
  expect(readFileSync(path, "utf8")).toBe(text);
  expect((await initAgent(dir, { force: true })).text).toBe(readFileSync(path, "utf8"));
});
