import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { acpSupport, cliRuntime, decodeFromEntry, planFromEntry } from "@understudy/runtime-cli-generic/internal";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";

const OPTIONS = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
const ALLOWED = { outcome: { outcome: "selected", optionId: "allow_once" } };

/** An agent with no catalog entry and no dialect. It claims the levels, so that no sandbox helps the client. */
function plain(...args: string[]) {
  const entry = {
    id: "plain",
    binary: process.execPath,
    args: [join(import.meta.dirname, "plain-acp-agent.mjs"), ...args],
    permissions: { "read-only": ["native"], "workspace-write": ["native"] },
  } as const;
  const runtime = cliRuntime(entry, {}, { plan: planFromEntry, decode: decodeFromEntry, live: acpSupport() });
  onTestFinished(() => runtime.close());
  const folders = scratch();
  const run = (steps: unknown[], request = {}) =>
    runtime.execute({ prompt: JSON.stringify(steps), cwd: folders.workspace, approve: () => true, ...request });
  return {
    ...folders,
    run,
    results: async (...given: Parameters<typeof run>) => JSON.parse((await run(...given)).text),
  };
}

const write = (path: string, content = "new\n") => ["fs/write_text_file", { path, content }];
const read = (path: string, range = {}) => ["fs/read_text_file", { path, ...range }];
const ask = (toolCall: object) => ["session/request_permission", { toolCall, options: OPTIONS }];

describe("the client's files", () => {
  test("at workspace-write, no path, link or pipe leads out of the workspace", async () => {
    const { workspace, outside, results } = plain();
    writeFileSync(join(outside, "secret"), "old");
    symlinkSync(outside, join(workspace, "folder"));
    symlinkSync(join(outside, "secret"), join(workspace, "file"));
    symlinkSync(join(outside, "absent"), join(workspace, "broken"));
    execFileSync("mkfifo", [join(workspace, "pipe")]);
    const ways = [
      "../outside/secret",
      "folder/secret",
      "folder/new/deep",
      "folder/../outside/secret",
      "file",
      "broken",
      "pipe",
    ];
    const paths = [join(outside, "secret"), ...ways.map((way) => `${workspace}/${way}`)];
    const answers = await results(paths.flatMap((path) => [write(path), read(path)]));
    expect(answers).toEqual(answers.map(() => expect.stringMatching(/^error: /)));
    expect(readdirSync(outside)).toEqual(["secret"]);
    expect(readFileSync(join(outside, "secret"), "utf8")).toBe("old");
  });

  test("a write is asked about with its diff and reported, and a read is neither", async () => {
    const { workspace, run } = plain();
    const [old, fresh] = [join(workspace, "old.txt"), join(workspace, "a", "b.txt")];
    writeFileSync(old, "\uFEFFone\r\ntwo\r\nthree");
    const approve = vi.fn(({ action }) => action.paths[0] === fresh || "Leave it.");
    const { text, toolCalls } = await run([read(old, { line: 2, limit: 1 }), write(old), write(fresh), read(old)], {
      approve,
    });
    expect(JSON.parse(text)).toEqual([
      { content: "two\r\n" },
      "error: Leave it.",
      {},
      { content: "\uFEFFone\r\ntwo\r\nthree" },
    ]);
    expect(approve.mock.calls.map(([{ action }]) => action.diff)).toEqual([
      expect.stringContaining("-two\r\n"),
      `--- /dev/null\n+++ ${fresh}\n@@ -0,0 +1,1 @@\n+new\n`,
    ]);
    expect(toolCalls).toMatchObject([{ denied: true }, { status: "completed" }]);
    expect(readFileSync(fresh, "utf8")).toBe("new\n");
  });

  test("at read-only nothing is written and nobody is asked, and at full access the outside is open", async () => {
    const { workspace, outside, results } = plain();
    const approve = vi.fn(() => true);
    const refused = await results([write(join(workspace, "a"))], { permission: "read-only", approve });
    expect(refused).toEqual([expect.stringContaining("read-only")]);
    expect([readdirSync(workspace), approve.mock.calls]).toEqual([[], []]);
    await results([write(join(outside, "a"))], { permission: "full-access" });
    expect(existsSync(join(outside, "a"))).toBe(true);
  });
});

describe("permission requests", () => {
  test("an edit that was allowed is not asked about again when its write comes", async () => {
    const { workspace, results } = plain();
    const path = join(workspace, "a");
    const approve = vi.fn(() => true);
    const edit = {
      toolCallId: "1",
      title: "Edit a",
      kind: "edit",
      content: [{ type: "diff", path, newText: "new\n" }],
    };
    const look = { toolCallId: "2", title: "Read a", kind: "read", locations: [{ path }] };
    expect(await results([ask(edit), write(path), ask(look)], { approve })).toEqual([ALLOWED, {}, ALLOWED]);
    expect(approve.mock.calls).toMatchObject([[{ id: "1", action: { kind: "edit", paths: [path] } }, {}]]);
  });

  test("a denial cancels the prompt, and the next one has the reason", async () => {
    const shell = { toolCallId: "1", title: "rm -r build", kind: "execute" };
    const approve = vi.fn(() => "Keep the build.");
    const response = await plain().run([ask(shell)], { approve, permission: "full-access" });
    expect(approve.mock.calls).toMatchObject([[{ action: { kind: "shell", command: "rm -r build" } }, {}]]);
    expect(response.text).toContain("was denied, and did not run: Keep the build.");
    expect(response.toolCalls).toMatchObject([{ status: "failed", denied: true }]);
  });

  test.each([
    ["read-only", { kind: "execute" }],
    ["read-only", { kind: "other" }],
    ["workspace-write", { kind: "edit" }],
    ["workspace-write", { kind: "delete", locations: [{ path: "../outside/a" }] }],
    [
      "workspace-write",
      { kind: "move", rawInput: { path: "a" }, locations: [{ path: "a" }, { path: "../outside/a" }] },
    ],
    ["full-access", { kind: "switch_mode" }],
  ])("at %s, %j is refused without a question", async (permission, call) => {
    const approve = vi.fn(() => true);
    const { text } = await plain().run([ask({ toolCallId: "1", title: "Do", ...call })], { approve, permission });
    expect(text).toContain("was denied");
    expect(approve).not.toHaveBeenCalled();
  });
});

test("stray lines and unknown updates harm nothing, and reach no console", async () => {
  const logged = vi.spyOn(console, "error");
  const lines = [
    "Loading...",
    '{"id":99,"result":{}}',
    '{"hello":1}',
    '{"method":"session/update","params":{"update":7}}',
  ];
  const plan = { sessionUpdate: "plan", entries: [{ content: "Sand", priority: "low", status: "completed" }] };
  const response = await plain().run([
    ...lines.map((line) => ["print", line]),
    ["session/update", plan],
    ["terminal/create", {}],
  ]);
  expect(JSON.parse(response.text).at(-1)).toContain("Method not found");
  expect(response).toMatchObject({
    usage: { inputTokens: 7, outputTokens: 3 },
    warnings: [{ code: "unknown_output" }],
  });
  expect(logged).not.toHaveBeenCalled();
});

test.each([
  ["crashed", ["exit", 3]],
  ["auth", ["fail", { code: -32000, message: "Authentication required" }]],
  ["rate_limited", ["fail", { code: -32603, message: "Internal error", data: { details: "429 Slow down." } }]],
])("it fails %s after %j", async (kind, step) => {
  await expect(plain().run([step])).rejects.toMatchObject({ kind });
});

test("an agent of another version fails before any prompt", async () => {
  await expect(plain("newer").run([])).rejects.toThrow("It speaks version 9 of ACP");
});
