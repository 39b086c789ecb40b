// biome-ignore-all lint/suspicious/noTemplateCurlyInString: .mcp.json has the same syntax for a variable.
import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { CATALOG } from "@understudy/core/catalog";
import { describe, expect, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { frontMatterOf } from "../src/repository/front-matter.ts";
import { escapeImports } from "../src/repository/imports.ts";
import { openRepository, warnOfUnheldRules } from "../src/repository/open-repository.ts";
import { bridgeWithRepository } from "../src/repository/servers.ts";
import { pathMatcher } from "../src/repository/wildcards.ts";
import { writeFiles } from "./live.ts";

const { signal } = new AbortController();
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
    const unheld = (access) => warnOfUnheldRules(cli, opened, { permission: "workspace-write", ...access }, warn);
    const named = (paths) => paths.map((path) => relative(cwd, path)).sort();
    const marks = opened.instructions?.match(/(?<=MARK_)\w+/g) ?? [];
    return { ...opened, hidden: named(opened.hidden), readOnly: named(opened.readOnly), marks, warnings, unheld };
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
    expect(await open()).toMatchObject({ hidden: [".env"], readOnly: ["keys"], warnings: [] });
    expect(await open("codex", { approve: () => true })).toMatchObject({ hidden: [".env"], readOnly: [] });
  });

  test("a rule against editing a file elsewhere does not mount that file", async () => {
    const { open, home } = repository(denying("Edit(~/.ssh/**)"));
    writeFiles(home, { ".ssh/id": "" });
    expect((await open()).readOnly).toEqual([]);
  });

  test("a file that cannot be read is named, and not quoted", async () => {
    const { warnings } = await repository({ ".claude/settings.json": "MARK_private" }).open();
    expect(warnings).toEqual([expect.stringMatching(/^rules_not_enforced: .*settings.json.*not valid JSON[^_]*$/)]);
  });

  test.each([
    [{ sandboxed: true }, "Read(//etc/**), Edit(new.txt), Bash(rm:*) of"],
    [{ sandboxed: false }, "Read(.env), Read(//etc/**), Edit(new.txt), Bash(rm:*) of"],
    [{ sandboxed: true, permission: "read-only" }, "Read(//etc/**), Bash(rm:*) of"],
  ])("with %j, one warning names those that do not hold", async (access, names) => {
    const rules = denying("Read(.env)", "Read(absent)", "Read(//etc/**)", "Edit(new.txt)", "Bash(rm:*)");
    const { unheld, warnings } = await repository({ ...FILES, ...rules }).open("qwen");
    unheld(access);
    expect(warnings).toEqual([expect.stringContaining(`is not held to ${names}`)]);
  });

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
        ...{ off: { command: "x" }, denied: { command: "x" } },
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
    const options = { cwd: scratch().workspace, isRelayed: () => false, isMerged: false, defer() {} };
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
