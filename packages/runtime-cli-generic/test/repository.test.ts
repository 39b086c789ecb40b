// biome-ignore-all lint/suspicious/noTemplateCurlyInString: .mcp.json has the same syntax for a variable.
import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { CATALOG } from "@understudy/core/catalog";
import { describe, expect, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { frontMatterOf } from "../src/repository/front-matter.ts";
import { escapeImports } from "../src/repository/imports.ts";
import { openRepository } from "../src/repository/open-repository.ts";
import { bridgeWithRepository } from "../src/repository/servers.ts";
import { pathMatcher } from "../src/repository/wildcards.ts";
import { writeFiles } from "./live.ts";

const { signal } = new AbortController();
const SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];
const denying = (...deny) => ({ ".claude/settings.json": { permissions: { deny } } });

function repository(files, links = {}) {
  const { workspace: cwd, outside, home } = scratch();
  vi.stubEnv("HOME", home);
  writeFiles(outside, { "private.md": "MARK_private" });
  writeFiles(cwd, { ".git/config": "MARK_token", ...files });
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  async function open(id = "codex", request = {}) {
    const warnings = [];
    const warn = (code, message) => warnings.push(`${code}: ${message}`);
    const cli = { entry: CATALOG[id], options: {}, driver: {} };
    const opened = await openRepository(cli, { cwd, signal, ...request }, warn);
    const named = (paths) => paths.map((path) => relative(cwd, path)).sort();
    const marks = opened.instructions?.match(/(?<=MARK_)\w+/g) ?? [];
    return { ...opened, hidden: named(opened.hidden), readOnly: named(opened.readOnly), marks, warnings };
  }
  return { cwd, home, open };
}

describe("instructions", () => {
  test("a copy, a link, an import and a circle each come once", async () => {
    const files = {
      "AGENTS.md": "MARK_a\r\n",
      "GEMINI.md": "\uFEFFMARK_a",
      "claude.MD": "@AGENTS.md\n@my\\ docs/b.md",
    };
    const more = { "my docs/b.md": "MARK_b, see @c.md.", "my docs/c.md": "MARK_c @../claude.MD" };
    const { marks, warnings, instructions } = await repository(
      { ...files, ...more },
      { "QWEN.md": "AGENTS.md" },
    ).open();
    expect({ marks, warnings }).toEqual({ marks: ["a", "b", "c"], warnings: [] });
    expect(instructions).not.toContain("@");
  });

  test("a mention in code, or of no file, is left as it is", async () => {
    const text = "Ask @alice about `@b.md`.\n```\n@b.md\n```";
    const { marks, instructions } = await repository({ "CLAUDE.md": text, "b.md": "MARK_b" }).open();
    expect(marks).toEqual([]);
    expect(instructions).toContain(text);
  });

  test.each([
    ["../outside/private.md", "outside the working folder"],
    ["link.md", "outside the working folder"],
    ["folder/private.md", "outside the working folder"],
    ["~/private.md", "outside the working folder"],
    [".git/config", "into .git"],
    ["secret.env", "deny reading it"],
  ])("an import of %s is skipped, even when trusted", async (name, cause) => {
    const { open, home } = repository(
      { "CLAUDE.md": `MARK_a @${name}`, "secret.env": "MARK_secret", ...denying("Read(secret.env)") },
      { "link.md": "../outside/private.md", folder: "../outside" },
    );
    writeFiles(home, { "private.md": "MARK_private" });
    const { marks, warnings } = await open("codex", { trustWorkspace: true });
    expect({ marks, warnings }).toEqual({ marks: ["a"], warnings: [expect.stringContaining(cause)] });
  });

  test("an import does not leave cwd for the rest of the repository", async () => {
    const { open, cwd } = repository({
      "AGENTS.md": "MARK_root",
      "b.md": "MARK_b",
      "app/CLAUDE.md": "@../b.md\n@../AGENTS.md",
    });
    const { marks, warnings } = await open("codex", { cwd: join(cwd, "app") });
    expect({ marks, warnings }).toEqual({ marks: ["root"], warnings: [expect.stringContaining("b.md")] });
  });

  test("a CLI is given what it does not read itself, down to the imports that it ignores", async () => {
    const { open } = repository({ "AGENTS.md": "MARK_a @b.md", "b.md": "MARK_b", "CLAUDE.md": "MARK_c\n@AGENTS.md" });
    expect((await open("kimi")).marks).toEqual(["b", "c"]);
    expect((await open("copilot")).marks).toEqual([]);
  });

  test.each([
    ["kimi", {}, { "AGENTS.md": "../outside/private.md" }],
    ["gemini", {}, { "GEMINI.md": ".git/config" }],
    ["copilot", { "CLAUDE.md": "@b.md", "b.md": "` @link.md" }, { "link.md": "../outside/private.md" }],
  ])("%s is refused a repository whose link it would follow, unless trusted", async (id, files, links) => {
    const { open } = repository(files, links);
    await expect(open(id)).rejects.toMatchObject({ kind: "unsupported", message: expect.stringMatching(/leads/) });
    await expect(open(id, { trustWorkspace: true })).resolves.toMatchObject({ marks: [] });
  });

  test("a mention cannot name the login beside the file that we write", () => {
    expect(escapeImports("@oauth_creds.json a@b.c @Test\n@./x")).toBe("\\@oauth_creds.json a@b.c @Test\n\\@./x");
  });
});

describe("deny rules", () => {
  const FILES = { ".env": "", ".env.local": "", "app/.env": "", "app/a.pem": "", "keys/one": "", "app/keys/two": "" };

  test.each([
    ["Read(/.env)", [".env"]],
    ["Read(./.env)", [".env", "app/.env"]],
    [" read ( ./.env.* ) ", [".env.local"]],
    ["Read(**/*.PEM)", ["app/a.pem"]],
    ["Read(//**/*.pem)", ["app/a.pem"]],
    ["Read(keys/**)", ["app/keys", "keys"]],
    ["Read(app/*/t[t-x]?)", ["app/keys/two"]],
    ["Read(~/.ssh/**)", ["../home/.ssh"]],
    ["Read(.\\app\\a.pem)", ["app/a.pem"]],
    ['Read("./.env.local")', [".env.local"]],
    ["Read(./.env.local), Read(app/a.pem)", [".env.local", "app/a.pem"]],
    ["WebFetch Read(app/a.pem)", ["app/a.pem"]],
    ["Read(//etc/**)", []],
    ["Read(/**)", []],
  ])("%s hides %j", async (rule, hidden) => {
    const { open, home } = repository({ ...FILES, ...denying(rule) });
    writeFiles(home, { ".ssh/id": "" });
    expect((await open()).hidden).toEqual(hidden);
  });

  test("they are read from both files and the sandbox's lists, as they were saved", async () => {
    const local = '\uFEFF{\r\n"Permissions": {"Ask": ["Edit(/keys)"], "allow": ["Read(/.env)"]}}\r\n';
    const settings = { sandbox: { filesystem: { denyRead: ["./.env"] } } };
    const { open } = repository({ ...FILES, ".claude/settings.local.json": local, ".claude/settings.json": settings });
    expect(await open()).toMatchObject({ hidden: [".env"], readOnly: [...SETTINGS, "keys"], warnings: [] });
    expect(await open("codex", { approve: () => true })).toMatchObject({ hidden: [".env"], readOnly: SETTINGS });
  });

  test.each([
    ["a comment", '{ // Ours.\n"permissions": { /* Keep out. */ "deny": ["Read(/.env)"] } }'],
    ["a trailing comma", '{ "permissions": { "deny": ["Read(/.env)",], }, }'],
    ["permissions twice", '{ "permissions": { "deny": ["Read(/.env)"] }, "permissions": { "allow": [] } }'],
    ["deny at the top", '{ "deny": ["Read(/.env)"] }'],
    ["one text for a list", '{ "permissions": { "deny": "Read(/.env)" } }'],
  ])("a file with %s gives its rules", async (_, text) => {
    expect((await repository({ ...FILES, ".claude/settings.json": text }).open()).hidden).toEqual([".env"]);
  });

  test.each([
    ["MARK_private", /line 1 is not valid JSON[^_]*$/],
    ['{ "permissions": {\n"deny": ["Read(.env)" "Read(x)"] } }', /line 2 is not valid JSON/],
    ['{ "permissions": { "deny": [{ "Read": ".env" }] } }', /permissions\.deny must be a list of texts/],
    ['{ "permissions": ["Read(.env)"] }', /permissions\.deny is not an object/],
    ['{ "permissions": { "deny": [".env"] } }', /"\.env" is not a rule/],
    ['{ "permissions": { "deny": ["Read(.env"] } }', /"Read\(\.env" is not a rule/],
  ])("%j stops the run, with the file and the cause", async (text, cause) => {
    const error = await repository({ ".claude/settings.json": text })
      .open()
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: "invalid_request", message: expect.stringMatching(cause) });
    expect(error.message).toContain(".claude/settings.json");
  });

  test("a name matches with brackets in it, and however its accents are encoded", async () => {
    const [composed, decomposed] = ["NFC", "NFD"].map((form) => "clé".normalize(form));
    const files = {
      "app/[id]/key": "",
      [`${decomposed}/a`]: "",
      ...denying("Read(app/[id]/**)", `Read(/${composed}/a)`),
    };
    expect((await repository(files).open()).hidden).toEqual(["app/[id]", `${decomposed}/a`]);
  });

  test.each(["Read(/ORIGINAL/app/a.pem)", "Read(ORIGINAL/app/a.pem)", "Read(/ORIGINAL/../**/a.pem)"])(
    "%s follows the folder into a private copy",
    async (rule) => {
      const original = repository(FILES).cwd;
      const { open } = repository({ ...FILES, ...denying(rule.replace("ORIGINAL", original)) });
      expect((await open("codex", { copiedFrom: original })).hidden).toContain("app/a.pem");
    },
  );

  test("a pattern made to backtrack is answered", () => {
    expect(pathMatcher(["**", `${"*a".repeat(60)}b`])(["x", "a".repeat(250)])).toBe(false);
  });
});

describe("trustWorkspace", () => {
  const FILES = {
    ".claude/skills/a/SKILL.md": "---\nname: a\ndescription: >\n  MARK_a\n---\nMARK_body",
    ".claude/skills/manual/SKILL.md": "---\ndescription: MARK_manual\ndisable-model-invocation: true\n---",
    ".agents/skills/a/SKILL.md": "---\nname: a\ndescription: MARK_a\n---",
    ".claude/agents/b.md": "---\ndescription: MARK_b\n---",
    ".claude/settings.json": { disabledMcpjsonServers: ["off"], permissions: { deny: ["mcp__denied"] } },
    ".mcp.json": {
      mcpServers: {
        "my db": { command: "${PROGRAM:-db}", args: ["--port", 5432], env: { DB_TOKEN: "${RULES_TOKEN}" } },
        unset: { type: "http", url: "${RULES_UNSET}" },
        off: { command: "x" },
        denied: { command: "x" },
      },
    },
  };

  test("without it, one warning says what was left out", async () => {
    const { marks, servers, warnings } = await repository(FILES).open();
    expect({ marks, servers }).toEqual({ marks: [], servers: {} });
    expect(warnings).toEqual([expect.stringMatching(/^workspace_untrusted: .*SKILL.md.*agents\/b.md, .mcp.json/)]);
  });

  test("with it, skills and subagents are listed, and servers are read", async () => {
    vi.stubEnv("RULES_TOKEN", "token");
    const { marks, servers, warnings } = await repository(FILES).open("codex", { trustWorkspace: true });
    expect(marks).toEqual(["a", "b"]);
    expect(servers).toEqual({ my_db: { command: "db", args: ["--port", "5432"], env: { DB_TOKEN: "token" } } });
    expect(warnings).toEqual([expect.stringMatching(/"unset" of .*\.mcp\.json.*url needs the variable RULES_UNSET/)]);
  });

  test("a server that does not start costs a warning, and not the run", async () => {
    const warn = vi.fn();
    const own = { url: "http://127.0.0.1:1/own" };
    const options = { cwd: scratch().workspace, isBridged: () => false, isMerged: false, defer() {} };
    const servers = { broken: { command: "/nowhere/server" }, own: { command: "/nowhere/shadowed" } };
    expect(await bridgeWithRepository({ signal, mcpServers: { own } }, servers, options, warn)).toEqual({ own });
    expect(warn.mock.calls).toEqual([["workspace_server_skipped", expect.stringContaining('"broken"')]]);
  });

  test("front matter is read as people write it", () => {
    const { fields, body } = frontMatterOf(
      '\n--- \nName: "a"\ndescription: Use when: x\ntools:\n  - Read\n  - Grep\n---\nBody',
    );
    expect([...fields.values(), body]).toEqual(["a", "Use when: x", "Read, Grep,", "Body"]);
  });
});
