import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CATALOG } from "@understudy/core/catalog";
import { genericCli } from "@understudy/runtime-cli-generic";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { codesOf, failureOf } from "../../core/test/collect.ts";
import { checkEntry } from "../src/entry/check-entry.ts";
import { replay } from "./replay.ts";

// An entry with no home of its own keeps its resume tickets in Understudy's.
beforeEach(() => void vi.stubEnv("UNDERSTUDY_HOME", scratch().home));
afterEach(() => vi.unstubAllEnvs());

describe("choosing a model", () => {
  test.each([
    [{ form: "flag", flag: "--model" }, ["run", "--model", "m-1"]],
    [{ form: "joined", flag: "--model" }, ["run", "--model=m-1"]],
  ] as const)("%o", async (modelSelection, args) => {
    const { run } = replay({ args: ["run"], modelSelection });
    expect((await run({ model: "m-1" })).start.args).toEqual(args);
    expect((await run()).start.args).toEqual(["run"]);
  });

  test("by a variable", async () => {
    const { run } = replay({ modelSelection: { form: "variable", variable: "ACME_MODEL" } });
    expect((await run({ model: "m-1" })).start).toMatchObject({ args: [], env: { ACME_MODEL: "m-1" } });
  });

  test("not at all, which warns", async () => {
    const { start, response } = await replay({ modelSelection: { form: "none" } }).run({ model: "m-1" });
    expect(start.args).toEqual([]);
    expect(codesOf(response)).toEqual(["model_ignored"]);
  });

  test("by a placeholder, which takes its flag away when there is no model", async () => {
    const { run } = replay({ args: ["--model", "{{MODEL}}", "--quiet"] });
    expect((await run({ model: "m-1" })).start.args).toEqual(["--model", "m-1", "--quiet"]);
    expect((await run()).start.args).toEqual(["--quiet"]);
  });

  test.each(["--yolo", "{file:notes.txt}"])("never %s, which reads as a flag or a template", async (model) => {
    const { error, start } = await replay({ args: ["{{model}}"] }).run({ model });
    expect([error.kind, start]).toEqual(["invalid_request", undefined]);
  });
});

describe("delivering the prompt", () => {
  const prompt = '--help "it\'s" $(id) $& {{model}} 🎭\nsecond line';

  test("on stdin by default", async () => {
    expect((await replay({}).run({ prompt })).start).toMatchObject({ args: [], input: prompt });
  });

  test("in a private file, which is gone afterwards", async () => {
    const { start } = await replay({ args: ["--file", "{{promptFile}}"] }).run({ prompt });
    expect(start).toMatchObject({ input: "", files: { "prompt.txt": prompt } });
    expect(start.args[1]).toMatch(/prompt\.txt$/);
    expect(existsSync(start.args[1])).toBe(false);
  });

  test("joined to a flag, or after -- and the caller's extraArgs, unchanged", async () => {
    expect((await replay({ args: ["--prompt={{prompt}}"] }).run({ prompt })).start.args).toEqual([
      `--prompt=${prompt}`,
    ]);
    const { start } = await replay({ args: ["run", "--", "{{prompt}}"] }, {}, { extraArgs: ["-v"] }).run({ prompt });
    expect(start).toMatchObject({ args: ["run", "-v", "--", prompt], input: "" });
  });

  test("prompt-parsed-as-option: a bare argument gets a space before its dash, with a warning", async () => {
    const { start, response } = await replay({ args: ["-p", "{{prompt}}"] }).run({ prompt });
    expect(start.args).toEqual(["-p", ` ${prompt}`]);
    expect(codesOf(response)).toEqual(["prompt_escaped"]);
  });

  test("prompt-too-big-for-argv: bytes are counted, and nobody is cooled", async () => {
    const { run } = replay({ args: ["{{prompt}}"] });
    const { error, start } = await run({ prompt: "€".repeat(50_000) });
    expect(error).toMatchObject({ kind: "invalid_request", scope: "request", sideEffects: false });
    expect(start).toBeUndefined();
    expect((await run({ prompt: "x".repeat(130_000) })).response.text).toBe("OK");
  });

  test("at any size when the entry puts it in a file of its own", async () => {
    const big = "x".repeat(200_000);
    const { start } = await replay({ parts: { task: { files: { "task.md": "{{prompt}}" } } } }).run({ prompt: big });
    expect(start.files["task.md"] === big).toBe(true);
  });

  test("with the system text and history that the CLI has no input for", async () => {
    const history = [{ role: "user", text: "Earlier." }] as const;
    const { start } = await replay({}).run({ prompt: "Now.", system: "Be brief.", history });
    expect(start.input).toMatch(/Be brief\..*Earlier\..*Now\.$/s);
  });

  test("behind an escape where it would be a command or a mention", async () => {
    const promptEscapes = { command: { pattern: "^/", prefix: " " }, mentions: "backslash" } as const;
    const { start, response } = await replay({ promptEscapes }).run({ prompt: "/init @a.txt and @ 5" });
    expect(start.input).toBe(" /init \\@a.txt and @ 5");
    expect(codesOf(response)).toEqual(["prompt_escaped", "prompt_escaped"]);
  });

  test.each(["@../secret.txt", '@"../secret.txt"', "(@../secret.txt).", "@../secret.txt:1-2", "@link"])(
    "not at all when %s would inline a file from outside cwd",
    async (mention) => {
      const { run, root, cwd } = replay({ promptEscapes: { mentions: "refuse" } });
      writeFileSync(join(root, "secret.txt"), "");
      symlinkSync(join(root, "secret.txt"), join(cwd, "link"));
      const { error, start } = await run({ prompt: `Read ${mention}` });
      expect([error.kind, start]).toEqual(["unsupported", undefined]);
    },
  );
});

describe("reading the output", () => {
  const json = { output: { format: "json" } } as const;
  test.each([
    ["text", {}, "\uFEFF\r\n\u001b[1mOne\u001b[0m\r\n\r\n  two\r\n\r\n", "One\n\n  two"],
    ["text that is JSON", {}, '{"error":"only an example"}', '{"error":"only an example"}'],
    ["a JSON document", json, '\uFEFF{\r\n  "result": "One"\r\n}\r\n', "One"],
    ["a JSON list after a banner", json, '[info] ready\n[{"text":"Narration"},\n{"response":"One"}]', "One"],
    ["JSONL", { output: { format: "jsonl" } }, '{"text":"Narration"}\r\n{"new":1}\r\n{"result":"One"}', "One"],
  ] as const)("%s", async (_, entry, stdout, text) => {
    expect((await replay(entry, { stdout }).run()).response.text).toBe(text);
  });

  test.each([
    ["nothing", {}, { stdout: "" }, "protocol"],
    ["half a document", json, { stdout: '{"result": "On' }, "protocol"],
    ["an error record with exit 0", json, { stdout: '{"error":{"message":"Invalid API key"}}' }, "auth"],
    ["text with exit 1", {}, { stdout: "Rate limit, in an answer", exitCode: 1 }, "crashed"],
    ["a known message on stderr", {}, { stdout: "", stderr: "429 Too Many Requests", exitCode: 1 }, "rate_limited"],
    [
      "the entry's own pattern",
      { failures: [{ pattern: "no juice", kind: "billing" }] },
      { stderr: "NO JUICE", exitCode: 1 },
      "billing",
    ],
  ] as const)("fails on %s", async (_, entry, recording, kind) => {
    expect((await replay(entry, recording).run()).error.kind).toBe(kind);
  });

  test("an answer that talks about errors is an answer", async () => {
    const stdout = "Error: 401 Invalid API key. You have hit your usage limit.";
    expect((await replay({}, { stdout, stderr: "warning: rate limit is near" }).run()).response.text).toBe(stdout);
  });

  test("a CLI that never tells of its tools may have changed something, unless it was read-only", async () => {
    const { run } = replay({ permissions: { "read-only": ["native"] } }, { exitCode: 1 });
    expect((await run()).error.sideEffects).toBe(true);
    expect((await run({ permission: "read-only" })).error.sideEffects).toBe(false);
  });
});

describe("a thirteenth CLI", () => {
  const acme = {
    args: ["run", "--resume", "{{session}}", "--system={{system}}", "--effort", "{{effort}}"],
    auth: { keyVariable: "ACME_API_KEY" },
    parts: { fullAccess: { when: ["full-access"], args: ["--approve-all"] } },
    failures: [{ pattern: "unknown session", kind: "session_lost" }],
    output: {
      format: "jsonl",
      rules: [
        { match: { type: "delta" }, textDelta: "text" },
        { match: { type: "tool" }, toolCall: { id: "id", name: "name" }, toolResult: { id: "id", output: "out" } },
        { match: { type: "retry" }, retry: { message: "reason", delayMs: "waitMs" } },
        { from: "stderr", pattern: "^(?<why>429 .+), waiting (?<ms>\\d+)", retry: { message: "why", delayMs: "ms" } },
        { match: { type: "done" }, sessionId: "session", usage: { inputTokens: ["in"] }, end: "turn" },
      ],
    },
  } as const;
  const answer = [
    { type: "delta", text: "Looking." },
    { type: "tool", id: "1", name: "edit", out: "ok" },
    { type: "delta", text: "Do" },
    { type: "delta", text: "ne." },
    { type: "done", session: "s-1", in: 7 },
  ];
  const apiKey = "acme-key-for-tests";

  test("streams, reports tools and usage, and resumes, from its entry alone", async () => {
    const { run } = replay(acme, { stdout: answer }, { apiKey });
    const first = await run({ system: "Be brief.", effort: "max" });
    expect(first.start.args).toEqual(["run", "--system=Be brief.", "--effort", "high", "--approve-all"]);
    expect(first.start.env.ACME_API_KEY).toBe(apiKey);
    expect(first.response).toMatchObject({
      text: "Done.",
      runtime: "acme",
      effort: "high",
      usage: { inputTokens: 7 },
      toolCalls: [{ name: "edit", status: "completed" }],
    });

    const { start } = await run({ prompt: "Again", session: first.response.session });
    expect(start).toMatchObject({ args: ["run", "--resume", "s-1", "--approve-all"], input: "Again" });
  });

  test("starts again from the transcript when its session is lost", async () => {
    const before = 'if (args.includes("--resume")) [stdout, stderr, exitCode] = ["", "Unknown session", 1]';
    const { run } = replay(acme, { stdout: answer, before }, { apiKey });
    const { response, start } = await run({ prompt: "Again", session: (await run()).response.session });
    expect(codesOf(response)).toEqual(["session_not_resumed"]);
    expect(start.input).toMatch(/Hello.*Done\..*Again/s);
  });

  test("fails without its closing record, and keeps the partial text", async () => {
    const { error } = await replay(acme, { stdout: answer.slice(0, 3) }, { apiKey }).run();
    expect(error).toMatchObject({ kind: "protocol", partialText: "Do", sideEffects: true });
  });

  test.each([
    { stdout: [{ type: "retry", reason: "429 Too Many Requests", waitMs: 600_000 }] },
    { stdout: "", stderr: "429 Too Many Requests, waiting 600000 ms\n" },
  ])("is stopped when it announces a wait beyond our patience: %j", async (recording) => {
    const { error } = await replay(acme, { ...recording, exitCode: null }, { apiKey }).run({ timeoutMs: 20_000 });
    expect(error).toMatchObject({ kind: "rate_limited", sideEffects: false });
    expect(error.retryAt).toBeGreaterThan(Date.now() + 500_000);
  });

  test("is left to retry within our patience, but not on a refused key", async () => {
    const retrying = (reason) =>
      replay(acme, { stdout: [{ type: "retry", reason, waitMs: 10 }, ...answer] }, { apiKey });
    expect((await retrying("503 Service Unavailable").run()).response.text).toBe("Done.");
    const { error } = await retrying(`401 Incorrect API key: ${apiKey}`).run();
    expect(error.kind).toBe("auth");
    expect(error.message).not.toContain(apiKey);
  });

  test.each([
    { images: [{ data: "AA==", mediaType: "image/png" }] },
    { mcpServers: { docs: { command: "docs" } } },
    { builtinTools: false },
  ])("refuses what it cannot do: %j", async (request) => {
    const { error, start } = await replay({}).run(request);
    expect([error.kind, start]).toEqual(["unsupported", undefined]);
  });

  test.each([{ baseUrl: "http://127.0.0.1:1" }, { configDir: "/nowhere" }])(
    "refuses the option %j",
    async (options) => {
      expect((await replay({}, {}, options).run()).error.kind).toBe("unsupported");
    },
  );

  test("gets the repository's instructions from the root down, but no file that a link leads out to", async () => {
    const entry = { instructionFiles: ["AGENTS.md", "ACME.md"], args: ["--rules={{instructions}}"] };
    const { run, root, cwd } = replay(entry);
    for (const folder of [".git", "app"]) mkdirSync(join(cwd, folder));
    writeFileSync(join(root, "private.txt"), "Private.");
    symlinkSync(join(root, "private.txt"), join(cwd, "ACME.md"));
    writeFileSync(join(cwd, "AGENTS.md"), "\uFEFFRoot rule.");
    writeFileSync(join(cwd, "app/ACME.md"), "App rule.");

    const { start, response } = await run({ cwd: join(cwd, "app") });
    expect(start.args[0]).toMatch(/\nRoot rule\..*\nApp rule\.$/s);
    expect(start.args[0]).not.toContain("Private.");
    expect(codesOf(response)).toEqual(["instructions_skipped"]);
  });
});

describe("bad input", () => {
  test("a missing binary is unavailable, with the install command", async () => {
    const runtime = genericCli(" Qwen-Code ", { binary: "/nowhere/qwen", apiKey: "dummy" });
    const error = await failureOf(runtime.execute({ prompt: "Hello" }));
    expect(error).toMatchObject({ kind: "unavailable", runtime: "qwen", sideEffects: false });
    expect(error.message).toContain("npm install -g @qwen-code/qwen-code");
    expect(await runtime.healthCheck()).toMatchObject({ ok: false, installed: false });
  });

  test("a rejected flag names the verified version, even before a long usage page, and an override mends it", async () => {
    const refusal = JSON.stringify(
      `Unknown argument: --old\n${"  --some-flag  Does a thing on a rate limit\n".repeat(2000)}`,
    );
    const before = `if (args.includes("--old=1")) [stdout, stderr, exitCode] = ["", ${refusal}, 2]`;
    const entry = { args: ["--old=1", "--gone"], verified: "1.2.3" };
    const { error } = await replay(entry, { before }).run();
    expect(error.kind).toBe("unsupported");
    expect(error.message).toMatch(/version 1\.2\.3.*renameFlags.*Unknown argument: --old/s);

    const renameFlags = { "--old": ["--new"], "--gone": [] };
    expect((await replay(entry, { before }, { entry: { renameFlags } }).run()).start.args).toEqual(["--new=1"]);
  });

  test.each([
    ["copilt", /Did you mean "copilot"/],
    ["claude", /@understudy\/runtime-bespoke/],
    [undefined, /Unknown runtime/],
    [{ binary: "acme" }, /needs an id/],
  ])("genericCli(%j) throws", (given, message) => {
    expect(() => genericCli(given)).toThrow(message);
  });

  test.each([
    [{ binary: " " }, /needs a binary/],
    [{ args: "--print" }, /args must be a list of strings/],
    [{ args: ["{{promt}}"] }, /Did you mean "prompt"/],
    [{ modelSelection: { form: "flag" } }, /needs a flag/],
    [{ modelSelection: { form: "env" } }, /modelSelection\.form/],
    [{ parts: { safe: { when: ["readonly"] } } }, /parts\.safe.*Did you mean "read-only"/],
    [{ parts: { safe: { when: "read-only" } } }, /must be lists/],
    [{ parts: { yolo: { wehn: ["full-access"] } } }, /parts\.yolo.*Did you mean "when"/],
    [{ parts: { safe: "--safe" } }, /parts\.safe must be an object/],
    [{ output: { format: "yaml" } }, /output\.format/],
    [{ output: { format: "json", rules: [{ mesage: "text" }] } }, /output\.rules\.0.*Did you mean "message"/],
    [{ output: { format: "json", rules: [{ error: { kind: "oops" } }] } }, /kind in output\.rules\.0/],
    [{ failures: [{ pattern: "x", kind: "rate_limit" }] }, /Did you mean "rate_limited"/],
    [{ permissions: { "read-only": ["nativ"] } }, /permissions.read-only.*Did you mean "native"/],
    [{ efforts: { levels: [], models: { "(": [] } } }, /efforts.models.*Invalid regular expression/],
    [{ parts: { safe: { when: null } } }, /parts.safe.when must not be null/],
    [{ failures: [{ kind: "auth" }] }, /needs a pattern/],
    [{ failures: [{ pattern: "(", kind: "auth" }] }, /Invalid regular expression/],
  ])("the entry %j is refused when the runtime is made", (fields, message) => {
    const make = () => genericCli({ id: "acme", binary: "acme", ...fields });
    expect(make).toThrow(expect.objectContaining({ kind: "invalid_request", message: expect.stringMatching(message) }));
  });

  test.each(Object.values(CATALOG).filter(({ binary }) => binary))(
    "the built-in entry $id passes the same check",
    (entry) => {
      expect(checkEntry({ ...entry })).toEqual(entry);
    },
  );

  test("a baseUrl is tidied, or refused when it is no address", async () => {
    const entry = { args: ["{{baseUrl}}"] };
    const { start } = await replay(entry, {}, { baseUrl: " http://127.0.0.1:1/v1// " }).run();
    expect(start.args).toEqual(["http://127.0.0.1:1/v1"]);
    expect(() => replay(entry, {}, { baseUrl: "localhost:8080" })).toThrow(/http:\/\/ or https:\/\//);
  });
});
