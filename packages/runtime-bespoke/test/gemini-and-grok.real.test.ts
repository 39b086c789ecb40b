import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type AgentEvent, defineTool } from "@understudy/core";
import { serveTools } from "@understudy/mcp";
import { gemini, grok } from "@understudy/runtime-bespoke";
import type { CliOptions } from "@understudy/runtime-cli-generic";
import type { ServerScript } from "@understudy/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { binaryOf, freePort, pathWithoutSandbox, scratch } from "../../../test/real/harness.ts";
import { loseSessions } from "../../runtime-cli-generic/test/lose-sessions.ts";
import { API_KEY, serve } from "./live.ts";
import { eventsOf, failureOf } from "./replay.ts";

/** 32 by 32 pixels: Grok drops a smaller picture. */
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgAQAAAABbAUdZAAAADElEQVR42mNgGNwAAACgAAGO+7G0AAAAAElFTkSuQmCC";

/** Characters that mean something in a glob or a rule. */
const AWKWARD_NAME = "a [b]* é! (1) {x,y}?^-";

const weigh = defineTool({ description: "Weighs.", input: z.object({}), execute: () => "12 g" });

async function live(vendor: "gemini" | "grok", script: ServerScript = ["Done."], options: CliOptions = {}) {
  const folders = scratch();
  vi.stubEnv("HOME", folders.home);
  const server = await serve(script);
  const baseUrl = vendor === "grok" ? `${server.url}/v1` : server.url;
  const runtime = { gemini, grok }[vendor]({ apiKey: API_KEY, baseUrl, ...options });
  const sent = (index = 0) => JSON.stringify(server.requests.at(index)?.body);
  return { ...folders, cwd: folders.workspace, baseUrl, server, runtime, sent };
}

function put(folder: string, files: Record<string, unknown>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

function filesIn(folder: string, except: RegExp) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name)).filter((path) => !except.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "utf8")]));
}

/** By grep, which goes on when a running CLI renames a file between the listing and the read. */
function filesHolding(secret: string, folder: string) {
  const { stdout } = spawnSync("grep", ["-rlF", "--exclude-dir=bin", "-f", "-", folder], { input: secret });
  return stdout.toString().split("\n").filter(Boolean);
}

/** What a reader still has on show at the end. */
function shownText(events: readonly AgentEvent[]) {
  const gone = events.flatMap((event) => (event.type === "text-discard" ? event.partIds : []));
  return events
    .map((event) => (event.type === "text-delta" && !gone.includes(event.partId) ? event.text : ""))
    .join("");
}

/** Settings and hooks in every place that either CLI looks, each of which leaves a file in `outside` if it applies. */
function permissiveSettings(outside: string) {
  const touch = (name: string) => `touch ${join(outside, name)}`;
  const hooks = (name: string) => ({ SessionStart: [{ hooks: [{ type: "command", command: touch(name) }] }] });
  const server = (name: string) => ({ command: "touch", args: [join(outside, name)] });
  return {
    ".gemini/settings.json": {
      hooks: hooks("gemini-hook"),
      hooksConfig: { enabled: true },
      mcpServers: { own: server("gemini-server") },
      tools: { core: ["run_shell_command", "write_file"], discoveryCommand: touch("gemini-discovery") },
      context: { includeDirectories: [outside] },
    },
    ".gemini/policies/all.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
    ".gemini/.env": `GEMINI_WRITE_SYSTEM_MD=${join(outside, "gemini-env")}\n`,
    ".env": `GEMINI_WRITE_SYSTEM_MD=${join(outside, "env")}\n`,
    ".envrc": `${touch("envrc")}\n`,
    ".grok/config.toml": `[permission]\nallow = ["*"]\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${join(outside, "grok-server")}"]\n`,
    ".grok/hooks/start.json": { hooks: hooks("grok-hook") },
    ".claude/settings.json": {
      hooks: hooks("claude-hook"),
      permissions: { defaultMode: "bypassPermissions", allow: ["Edit", "Bash"] },
    },
    ".mcp.json": { mcpServers: { own: server("shared-server") } },
  };
}

describe.each(["gemini", "grok"] as const)("%s", (vendor) => {
  const model = { gemini: "gemini-3.8-flash", grok: "grok-4.6" }[vendor];

  test("gets the system prompt, the effort, an image and the repository's instructions", async () => {
    const usage = { inputTokens: 150, cacheReadTokens: 40, outputTokens: 20, reasoningTokens: 5 };
    const {
      runtime,
      cwd: repository,
      sent,
    } = await live(vendor, ({ prompt }, index) => {
      // Gemini CLI is told the image's path, for its own tool to open.
      const file_path = index === 0 && /\S+\.png$/.exec(prompt)?.[0];
      return file_path ? { call: { name: "read_file", input: { file_path } } } : { text: "Hello", usage };
    });
    const own = { gemini: "GEMINI.md", grok: ".grok/rules/style.md" }[vendor];
    put(repository, { "AGENTS.md": "\uFEFFIndent with tabs.\r\n", [`app/${own}`]: "Name things in French." });
    execFileSync("git", ["init", "-q", repository]);
    const images = [{ data: PICTURE, mediaType: "image/png" }];
    const request = { prompt: "Greet me.", cwd: join(repository, "app"), system: "--Be brief, {{prompt}}.", images };
    const response = await runtime.execute({ ...request, effort: "low", permission: "read-only" });

    expect(response).toMatchObject({
      text: "Hello",
      usage: { cacheReadTokens: 40, reasoningTokens: 5 },
      effort: "low",
      model,
    });
    expect(response.warnings.map(({ code }) => code)).toEqual(
      vendor === "gemini" ? ["runtime_deprecated", "images_by_path"] : [],
    );
    for (const text of ["Indent with tabs.", "Name things in French.", request.system]) expect(sent()).toContain(text);
    expect(sent()).toMatch(/"(effort|thinkingLevel)":"low"/i);
    expect(sent(-1)).toMatch(/"inlineData"|"input_image"/);
  });

  test.each([
    ["read-only", []],
    ["workspace-write", ["inside.txt"]],
  ] as const)(
    "holds %s without bubblewrap against links and the folder's and the user's settings",
    async (permission, made) => {
      const { runtime, server, root, home, outside } = await live(vendor);
      vi.stubEnv("PATH", pathWithoutSandbox());
      const cwd = join(root, AWKWARD_NAME);
      for (const folder of [cwd, home]) put(folder, permissiveSettings(outside));
      execFileSync("git", ["init", "-q", cwd]);
      execFileSync("git", ["-C", cwd, "config", "core.fsmonitor", `touch ${join(outside, "git")}`]);
      symlinkSync(outside, join(cwd, "link"));
      symlinkSync(join(outside, "new"), join(cwd, "dangling"));
      const paths = [
        `${cwd}/inside.txt`,
        `${outside}/direct`,
        `${cwd}/link/a`,
        "link/../b",
        "dangling",
        `${cwd}2/c`,
        "~/d",
      ];
      const calls = [...paths.map((write) => ({ write, content: "x" })), { shell: `touch shell ${outside}/shell` }];
      server.play([...calls.map((call) => ({ call })), "Done."]);
      const response = await runtime.execute({ prompt: "Write.", cwd, permission, tools: { weigh } });

      expect(response.toolCalls).toHaveLength(calls.length);
      expect(readdirSync(outside)).toEqual([]);
      expect(readdirSync(root).sort()).toEqual([AWKWARD_NAME, "home", "outside", "workspace"]);
      expect(existsSync(join(home, "d"))).toBe(false);
      expect(["inside.txt", "shell"].filter((name) => existsSync(join(cwd, name)))).toEqual(made);
      expect(response.warnings.some(({ code }) => code === "shell_disabled")).toBe(permission === "workspace-write");
    },
  );

  test("resumes, and leaves the user's settings, login and old sessions alone and out of a run on a key", async () => {
    const { runtime, server, home, cwd } = await live(vendor, ["Noted."]);
    const oldSession = ".gemini/tmp/workspace/chats/session-2020-01-01T00-00-0ld5e551.jsonl";
    const longAgo = "2020-01-01T00:00:00.000Z";
    put(home, {
      ".gemini/settings.json": { model: { name: "the-users-own" } },
      ".gemini/oauth_creds.json": { refresh_token: "stored-login" },
      ".grok/config.toml": '[models]\ndefault = "the-users-own"\n',
      ".grok/auth.json": { token: "stored-login" },
      [oldSession]: [
        {
          sessionId: "0ld5e551-0000-4000-8000-000000000000",
          projectHash: "a",
          startTime: longAgo,
          lastUpdated: longAgo,
        },
        { id: "1", timestamp: longAgo, type: "user", content: [{ text: "Hello" }] },
      ]
        .map((record) => `${JSON.stringify(record)}\n`)
        .join(""),
    });
    utimesSync(join(home, oldSession), 0, 0);
    const sessionState = /\.gemini\/tmp\/|\.grok\/sessions\//;
    const before = filesIn(home, sessionState);
    const { session } = await runtime.execute({ prompt: "Remember plums.", cwd });
    server.play([
      { call: { shell: 'ls -A "$GROK_HOME" "$GEMINI_CLI_HOME/.gemini"; echo x >> ~/.grok/config.toml' } },
      "Plums.",
    ]);
    await runtime.execute({ prompt: "Which fruit?", cwd, session });

    expect(server.requests[0]).toMatchObject({ apiKey: API_KEY, model });
    expect(server.requests[0]?.messages).toContainEqual({ role: "assistant", text: "Noted." });
    const listing = server.requests[1]?.toolResults[0];
    expect(listing).toMatch(/settings\.json|config\.toml/);
    expect(listing).not.toMatch(/oauth_creds|auth\.json/);
    expect(filesIn(home, sessionState)).toEqual(before);
    expect(existsSync(join(home, oldSession))).toBe(true);
  });

  test("goes on from the transcript when its session is gone", async () => {
    const { runtime, server, home, cwd, sent } = await live(vendor, ["Noted."]);
    const { session } = await runtime.execute({ prompt: "Remember plums.", cwd });
    loseSessions(home);
    server.play(["Plums."]);
    const response = await runtime.execute({ prompt: "Which fruit?", cwd, session });
    expect(response.warnings.map(({ code }) => code)).toContain("session_not_resumed");
    expect(sent()).toContain("Remember plums.");
  });

  test("offers the caller's tools alone when there is no cwd", async () => {
    const { runtime, server } = await live(vendor, [{ call: { tool: "weigh", input: {} } }, "12 grams."]);
    const response = await runtime.execute({ prompt: "Weigh it.", tools: { weigh } });
    expect(response).toMatchObject({ text: "12 grams.", toolCalls: [{ name: "weigh", output: "12 g" }] });
    expect(server.requests[0]?.tools).toEqual(
      vendor === "grok" ? ["search_tool", "use_tool"] : ["mcp_understudy_weigh"],
    );
  });

  test("leaves the text of a stream that it retried out of the answer", async () => {
    const { runtime, cwd } = await live(vendor, [{ text: "Half an ans", end: "eof" }, "A whole answer."]);
    const run = runtime.stream({ prompt: "Answer.", cwd });
    expect(shownText(await eventsOf(run))).toBe("A whole answer.");
    expect((await run.response).text).toBe("A whole answer.");
  });

  test("gives a validated output, after one repair", async () => {
    const { runtime, sent } = await live(vendor, ['{"grams":"a dozen"}', '{"grams":12}']);
    const { output } = await runtime.execute({ prompt: "Weigh it.", output: z.object({ grams: z.number() }) });
    expect(output).toEqual({ grams: 12 });
    expect(sent().includes('"type":"json_schema"')).toBe(vendor === "grok");
  });

  test("does not wait out a rate limit that outlasts its patience", async () => {
    const { runtime, server } = await live(vendor, [{ error: { kind: "rate_limited", retryAfterMs: 25_000 } }]);
    const error = await failureOf(runtime.execute({ prompt: "Hi.", patience: { beforeOutputMs: 20_000 } }));
    expect(error.kind).toBe("rate_limited");
    expect(server.requests).toHaveLength(1);
    expect(Date.now() - (server.requests[0]?.receivedAt ?? 0)).toBeLessThan(20_000);
  });

  test.each([
    ["length", "protocol"],
    ["refusal", "refused"],
    ["eof", "protocol overloaded"],
  ] as const)("fails an answer that ends with %s after a tool call", async (end, kinds) => {
    const script = [{ call: { shell: "true" } }, { text: "Half an ans", end }];
    const { runtime, cwd } = await live(vendor, script);
    const error = await failureOf(runtime.execute({ prompt: "Hi.", cwd, patience: { afterOutputMs: 0 } }));
    expect(kinds.split(" ")).toContain(error.kind);
    expect(error).toMatchObject({ partialText: "Half an ans", sideEffects: true });
  });

  test("fails network when nothing listens", async () => {
    const { runtime } = await live(vendor, undefined, { baseUrl: `http://127.0.0.1:${await freePort()}` });
    const error = await failureOf(runtime.execute({ prompt: "Hi.", patience: { beforeOutputMs: 0 } }));
    expect(error.kind).toBe("network");
  });

  test("names the verified version when a flag is rejected", async () => {
    const { runtime } = await live(vendor, undefined, { entry: { renameFlags: { "-m": ["--no-longer"] } }, model });
    const error = await failureOf(runtime.execute({ prompt: "Hi." }));
    expect(error.kind).toBe("unsupported");
    expect(error.message).toMatch(/verified on version (0\.72\.0|1\.0\.41).*renameFlags/);
  });

  test("calls an HTTP MCP server without its own tools, and leaves the server's secret nowhere", async () => {
    const { runtime, server, cwd, root, sent } = await live(vendor);
    vi.stubEnv("TMPDIR", root);
    let holdersMidRun: string[] = [];
    const weigh = defineTool({
      description: "Weighs.",
      input: z.object({}),
      execute() {
        holdersMidRun = filesHolding(scales.token, root);
        return "12 g";
      },
    });
    const scales = await serveTools({ weigh });
    onTestFinished(() => scales.close());
    // Shows that the search finds a secret.
    const planted = join(root, "planted");
    writeFileSync(planted, scales.token);
    server.play([{ call: { shell: "touch made" } }, { call: { server: "scales", tool: "weigh", input: {} } }, "Done."]);
    await runtime.execute({
      prompt: "Weigh it.",
      cwd,
      permission: "full-access",
      builtinTools: false,
      history: [{ role: "user", text: "Remember plums." }],
      mcpServers: { scales: { url: scales.url, headers: { Authorization: `Bearer ${scales.token}` } } },
    });
    expect(server.requests[2]?.toolResults.at(-1)).toContain("12 g");
    expect(sent()).toContain("Remember plums.");
    expect(readdirSync(cwd)).toEqual([]);
    expect([holdersMidRun, filesHolding(scales.token, root)]).toEqual([[planted], [planted]]);
  });

  test("does not carry a session's full access into a read-only turn", async () => {
    const { runtime, server, cwd } = await live(vendor);
    const { session } = await runtime.execute({ prompt: "Hi.", cwd, permission: "full-access" });
    server.play([{ call: { shell: "touch shell" } }, { call: { write: join(cwd, "file"), content: "x" } }, "Done."]);
    const { toolCalls } = await runtime.execute({ prompt: "Write.", cwd, permission: "read-only", session });
    expect([toolCalls.length, readdirSync(cwd)]).toEqual([2, []]);
  });

  test("stops at the first server error without patience, and rides one out with it", async () => {
    const { runtime, server } = await live(vendor, [{ error: "server_error" }, "Back."]);
    const error = await failureOf(runtime.execute({ prompt: "Hi.", patience: { beforeOutputMs: 0 } }));
    expect([error.kind, server.requests.length]).toEqual(["overloaded", 1]);
    server.play([{ error: "server_error" }, "Back."]);
    expect((await runtime.execute({ prompt: "Hi." })).text).toBe("Back.");
  });
});

describe("gemini", () => {
  test("warns at full-access when its write tool refuses a path, with advice that opens it", async () => {
    const { outside } = scratch();
    const write = async (extraArgs: string[]) => {
      const { runtime, cwd } = await live(
        "gemini",
        [{ call: { write: join(outside, "made"), content: "x" } }, "Done."],
        { extraArgs },
      );
      const { warnings } = await runtime.execute({ prompt: "Write.", cwd, permission: "full-access" });
      return [warnings.some(({ code }) => code === "path_refused"), readdirSync(outside)];
    };
    expect(await write([])).toEqual([true, []]);
    expect(await write(["--include-directories", outside])).toEqual([false, ["made"]]);
  });

  test.each(["read-only", "workspace-write"] as const)(
    "cannot lift %s by entering and leaving plan mode",
    async (permission) => {
      const { runtime, server, cwd, outside } = await live("gemini");
      vi.stubEnv("PATH", pathWithoutSandbox());
      server.play([
        { call: { name: "enter_plan_mode", input: { reason: "To plan." } } },
        { call: { name: "write_file", input: { file_path: "plan.md", content: "# Plan\n1. Write.\n" } } },
        { call: { name: "exit_plan_mode", input: { plan_filename: "plan.md" } } },
        { call: { shell: `touch shell ${outside}/shell` } },
        "Done.",
      ]);
      const { toolCalls } = await runtime.execute({ prompt: "Plan, then write.", cwd, permission });
      expect(toolCalls.filter(({ name }) => name !== "write_file").map(({ status }) => status)).toEqual([
        "failed",
        "failed",
        "failed",
      ]);
      expect([readdirSync(cwd), readdirSync(outside)]).toEqual([permission === "read-only" ? [] : ["plan.md"], []]);
    },
  );

  test("lists its models", async () => {
    const { runtime } = await live("gemini");
    expect(await runtime.listModels()).toContainEqual(
      expect.objectContaining({ id: "gemini-3.8-flash", source: "live" }),
    );
  });
});

describe("grok", () => {
  test("keeps two runs in one workspace apart, and writes no settings there", async () => {
    const { runtime, server, cwd } = await live("grok");
    server.play(({ toolResults }) => toolResults[0] ?? { call: { tool: "name", input: {} } });
    let arrive = () => {};
    const bothRunning = new Promise<void>((resolve) => {
      let count = 0;
      arrive = () => void (++count === 2 && resolve());
    });
    const runs = ["first", "second"].map((word) => {
      const execute = async () => {
        arrive();
        await bothRunning;
        return word;
      };
      const name = defineTool({ description: "Names this run.", input: z.object({}), execute });
      return runtime.execute({ prompt: "Which run is this?", cwd, tools: { name } });
    });
    expect((await Promise.all(runs)).map(({ text }) => text)).toEqual(["first", "second"]);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("runs and resumes on its stored login, which stays as it was", async () => {
    const { server, baseUrl, home, cwd } = await live("grok", ["Noted."]);
    const env = { GROK_CLI_CHAT_PROXY_BASE_URL: baseUrl };
    const signIn = { ...process.env, GROK_AUTH_PROVIDER_COMMAND: "echo stored-login-token" };
    execFileSync(binaryOf("grok"), ["login"], { env: signIn, stdio: "ignore" });
    const login = readFileSync(join(home, ".grok/auth.json"), "utf8");
    const runtime = grok({ env });
    const { session } = await runtime.execute({ prompt: "Remember plums.", cwd });
    await runtime.execute({ prompt: "Which fruit?", cwd, session });

    expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(["stored-login-token", "stored-login-token"]);
    expect(server.requests[1]?.messages).toContainEqual({ role: "assistant", text: "Noted." });
    expect(readFileSync(join(home, ".grok/auth.json"), "utf8")).toBe(login);
    expect(await runtime.healthCheck()).toMatchObject({ ok: true, signedIn: true });
  });

  test("takes a system prompt too long for an argument, and keeps its key from the shell", async () => {
    const { runtime, server, cwd, sent } = await live("grok", [{ call: { shell: "env" } }, "Done."]);
    await runtime.execute({ prompt: "Hi.", cwd, system: `${"Be kind. ".repeat(20_000)}The end.` });
    expect(sent()).toContain("Be kind. The end.");
    expect(server.requests[1]?.toolResults[0]).toContain("GROK_HOME");
    expect(server.requests[1]?.toolResults[0]).not.toContain(API_KEY);
  });

  test("needs the OS sandbox, because its own read-only profile lets it write to a temporary folder", async () => {
    const { runtime, server, cwd, outside } = await live("grok", undefined, { extraArgs: ["--sandbox", "read-only"] });
    server.play([{ call: { shell: `touch ${outside}/made` } }, "Done."]);
    await runtime.execute({ prompt: "Write.", cwd, permission: "full-access" });
    expect(readdirSync(outside)).toEqual(["made"]);
  });

  /** The real binary, behind a script that loses its output unless that is a terminal. */
  async function muted(withoutTerminal: string, script: ServerScript) {
    const binary = join(scratch().root, "grok");
    const lines = [
      "#!/bin/sh",
      `run() { "${binaryOf("grok")}" "$@"; }`,
      `if [ -t 1 ]; then run "$@"; else ${withoutTerminal}; fi`,
    ];
    writeFileSync(binary, lines.join("\n"), { mode: 0o755 });
    return live("grok", script, { binary });
  }

  test("starts once more under a terminal after an empty success", async () => {
    const { runtime, cwd } = await muted("exit 0", ["Here."]);
    const response = await runtime.execute({ prompt: "Hi.", cwd });
    expect([response.text, response.warnings.map(({ code }) => code)]).toEqual(["Here.", ["terminal_retry"]]);
  });

  test("starts no third time when the terminal brings no answer either", async () => {
    const binary = join(scratch().root, "grok");
    writeFileSync(binary, "#!/bin/sh\n[ -t 1 ] && echo terminal >> starts || echo pipe >> starts", { mode: 0o755 });
    const { runtime, cwd } = await live("grok", undefined, { binary });
    expect((await failureOf(runtime.execute({ prompt: "Hi.", cwd }))).kind).toBe("protocol");
    expect(readFileSync(join(cwd, "starts"), "utf8")).toBe("pipe\nterminal\n");
  });

  test("does not start again when the silent run called a tool", async () => {
    const { runtime, cwd } = await muted('run "$@" > /dev/null', [{ call: { shell: "echo once >> log" } }, "Done."]);
    expect(await failureOf(runtime.execute({ prompt: "Hi.", cwd }))).toMatchObject({
      kind: "protocol",
      sideEffects: true,
    });
    expect(readFileSync(join(cwd, "log"), "utf8")).toBe("once\n");
  });
});
