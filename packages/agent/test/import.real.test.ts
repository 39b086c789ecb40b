import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { findConversation } from "../src/import/find-conversation.ts";
import { person } from "./held.ts";

vi.setConfig({ testTimeout: 180_000 });

const turns = (...words: string[]) => words.flatMap((word) => [`${word}.`, `Did ${word}.`]);
const SUMMARY = expect.stringContaining("Summary");

async function imported(runtime: string, cwd: string, id?: string) {
  const { session, warnings, ...rest } = await findConversation({ runtime, cwd, id });
  expect(warnings).toEqual([]);
  const calls = (session.work ?? []).flatMap(({ attempts }) => attempts.flatMap(({ toolCalls }) => toolCalls));
  return {
    ...rest,
    id: session.id,
    texts: session.transcript.map(({ text }) => text),
    calls: calls.map(({ name, input, status }) => `${/echo \w+/.exec(JSON.stringify(input))?.[0] ?? name} ${status}`),
  };
}

function filesIn(folder: string, ending: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
}

describe("Codex", () => {
  test("a fork of a rewound thread is whole, also once archived and compressed", async () => {
    const { home, cwd, outside, ask, run, codexServer } = await person();
    const codex = await codexServer();
    const { id } = (await codex.call("thread/start", {})).thread;
    await codex.ask(id, "Ünï 한글 One.");
    await codex.call("thread/revert", { threadId: id, beforeTurnId: await codex.ask(id, "Rewound.") });
    const first = ["Ünï 한글 One.", "Did One."];
    expect((await imported("codex", cwd)).texts).toEqual(first);
    await codex.ask(id, "Two.");
    await codex.close();
    await ask("codex", "Fork.", ["-C", outside, "fork", id]);
    await ask("codex", "Three.", ["resume", id]);

    async function expectBoth() {
      expect((await imported("codex", outside)).texts).toEqual([...first, ...turns("Two", "Fork")]);
      for (const wanted of [undefined, id])
        expect((await imported("codex", cwd, wanted)).texts).toEqual([...first, ...turns("Two", "Three")]);
    }
    await expectBoth();

    await run("codex", ["archive", id]);
    const rollouts = (ending: string) => filesIn(join(home, ".codex"), ending).filter((file) => /rollout-/.test(file));
    for (const file of rollouts(".jsonl")) utimesSync(file, 1e9, 1e9);
    const compressor = await codexServer("--enable", "local_thread_store_compression");
    await vi.waitFor(() => expect(rollouts(".jsonl")).toEqual([]), 60_000);
    await compressor.close();
    expect(rollouts(".zst").filter((file) => file.includes("archived_sessions"))).toHaveLength(2);
    await expectBoth();

    rmSync(join(home, ".codex/archived_sessions"), { recursive: true });
    expect((await findConversation({ cwd: outside })).warnings).toMatchObject([
      { code: "transcript_incomplete", message: expect.stringContaining("whose file is gone") },
    ]);
  });

  test("a thread is found in each folder that it went through, and a rewind to its start leaves nothing", async () => {
    const { cwd, outside, codexServer } = await person();
    const codex = await codexServer();
    const { id } = (await codex.call("thread/start", {})).thread;
    const beforeTurnId = await codex.ask(id, "One.");
    await codex.ask(id, "Two.", { cwd: outside });
    expect(await imported("codex", outside)).toMatchObject({ texts: turns("One", "Two"), movedTo: undefined });
    expect(await imported("codex", cwd)).toMatchObject({ texts: turns("One", "Two"), movedTo: outside });
    await codex.call("thread/revert", { threadId: id, beforeTurnId });
    await expect(imported("codex", cwd)).rejects.toThrow("No conversation was held");
    await codex.close();
  });

  test("a subagent's commands are in the turn, once", async () => {
    const { cwd, server, ask } = await person();
    const spawning = { tool: "spawn_agent", input: { task_name: "help", message: "Help." } };
    const main = [{ call: { shell: "echo main" } }, { call: spawning }, { call: { tool: "wait_agent" } }];
    const helper = [{ call: { shell: "echo helper" } }, "Helped."];
    server.play(({ headers }) => (headers["x-openai-subagent"] ? helper : main).shift() ?? { error: "usage_limit" });
    await expect(ask("codex", "One.")).rejects.toThrow("usage limit");
    expect((await imported("codex", cwd)).calls).toEqual(
      ["echo main", "spawn_agent", "echo helper", "wait_agent"].map((name) => `${name} completed`),
    );
  });
});

describe("Claude Code", () => {
  test("a conversation follows a resume and a fork to other folders, but not its shell", async () => {
    const { home, cwd, outside, queued, ask } = await person();
    const [id, inner] = [crypto.randomUUID(), join(cwd, "inner")];
    mkdirSync(inner);
    queued.push({ call: { shell: "cd inner" } });
    await ask("claude", "One.", ["--session-id", id]);
    expect(await imported("claude", cwd)).toMatchObject({ id, movedTo: undefined });
    await expect(imported("claude", inner)).rejects.toThrow("No conversation was held");

    await ask("claude", "Two.", ["--resume", id], outside);
    await ask("claude", "Fork.", ["--resume", id, "--fork-session"], home);
    expect(await imported("claude", outside)).toMatchObject({ id, texts: turns("One", "Two"), movedTo: undefined });
    expect(await imported("claude", cwd)).toMatchObject({ id, movedTo: outside });
    expect((await imported("claude", home)).texts).toEqual(turns("One", "Two", "Fork"));
  });

  test("its interface rewinds, changes folder and branches", async () => {
    const { cwd, outside, terminal } = await person();
    const { see, press, submit } = terminal("claude", "--permission-mode", "acceptEdits");
    await see(/acceptedits/i);
    await submit("One.", /DidOne/);
    await submit("Rewound.", /DidRewound/);
    await submit("/rewind", /Rewind/);
    await press("\x1b[A", /./);
    await press("\r", /Restore/);
    await press("\r", /Rewound/);
    await press("\x15", /./);
    await submit("Two.", /DidTwo/);
    await submit(`/cd ${outside}`, /Moved/);
    const expectSoon = (folder: string, expected: object) =>
      vi.waitFor(async () => expect(await imported("claude", folder)).toMatchObject(expected), 30_000);
    await expectSoon(outside, { texts: turns("One", "Two"), movedTo: undefined });
    await submit("/branch", /Branched/);
    await submit("Fork.", /DidFork/);
    await expectSoon(outside, { texts: turns("One", "Two", "Fork") });
    await expectSoon(cwd, { texts: turns("One", "Two"), movedTo: outside });
  });

  test("a worktree, a subagent and a compaction in one turn, which a limit then ends", async () => {
    const { cwd, queued, ask } = await person();
    const git = (...args: string[]) => execFileSync("git", args, { cwd });
    git("init", "-q");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start");
    await ask("claude", "One.");
    const task = { description: "Help", prompt: "Help.", subagent_type: "general-purpose", run_in_background: false };
    queued.push(
      { call: { name: "EnterWorktree", input: { name: "side" } } },
      ...[{ call: { name: "Agent", input: task } }, { call: { shell: "echo helper" } }, "Helped."],
      { call: { shell: "echo main" }, usage: { inputTokens: 990_000, outputTokens: 5 } },
      ...["<summary>Summary.</summary>", { error: "usage_limit" as const }],
    );
    await expect(ask("claude", "Two.", ["--continue", "--allowedTools", "EnterWorktree"])).rejects.toThrow();
    const worktree = join(cwd, ".claude/worktrees/side");
    expect(await imported("claude", worktree)).toMatchObject({
      texts: [...turns("One"), SUMMARY, "Two."],
      calls: ["EnterWorktree", "Agent", "echo helper", "echo main"].map((name) => `${name} completed`),
      stop: { kind: "quota_exhausted" },
    });
    expect((await imported("claude", cwd)).movedTo).toBe(worktree);
  });
});

describe("Gemini CLI", () => {
  test("its interface rewinds, compresses, cancels and goes back to a checkpoint", async () => {
    const { cwd, queued, terminal } = await person();
    const { see, press, submit } = terminal("gemini", "--yolo");
    // Long enough to be worth compressing, and varied enough not to be taken for a loop.
    const long = `${Array.from({ length: 400 }, (_, index) => (index * 7919).toString(36)).join(" ")} Did One.`;
    queued.push(long, { call: { shell: "echo two" } }, "Did Two.", { call: { shell: "echo rewound" } });
    await see(/Typeyourmessage/);
    await submit("One.", /DidOne/);
    await submit("Two.", /DidTwo/);
    await submit("Rewound.", /DidRewound/);
    await submit("/rewind", /Rewind/);
    await press("\x1b[A", /./);
    await press("\r", /ConfirmRewind/);
    await press("\r", /Rewound/);
    await press("\x15", /./);
    const before = ["One.", long, ...turns("Two")];
    expect(await imported("gemini", cwd)).toMatchObject({ texts: before, calls: ["echo two completed"] });

    await submit("/compress", /compressedfrom/);
    queued.push({ call: { shell: "echo cancelled" } }, { text: "Stalling", end: "stall" });
    await submit("Cancelled.", /Stalling/);
    await press("\x1b", /cancelled\./);
    await submit("Three.", /DidThree/);
    expect(await imported("gemini", cwd)).toMatchObject({
      texts: [...before, expect.any(String), "Cancelled.", ...turns("Three")],
      calls: ["echo two completed", "echo cancelled completed"],
    });

    await submit("/chat save here", /saved/);
    await submit("Dropped.", /DidDropped/);
    await submit("/chat resume here", /DidThree/);
    await submit("Four.", /DidFour/);
    expect(await imported("gemini", cwd)).toMatchObject({
      texts: [expect.any(String), ...turns("Two", "Three", "Four")],
      calls: ["echo two completed"],
    });
  });

  test("a resumed conversation has the commands of a subagent that met the limit", async () => {
    const { cwd, queued, ask } = await person();
    await ask("gemini", "One.");
    const helper = { name: "invoke_agent", input: { agent_name: "generalist", prompt: "Help." } };
    queued.push(
      { call: helper },
      { call: { shell: "echo helper" } },
      { error: "usage_limit" },
      { error: "usage_limit" },
    );
    await expect(ask("gemini", "Two.", ["--resume", "latest"])).rejects.toThrow("quota");
    expect(await imported("gemini", cwd)).toMatchObject({
      texts: [...turns("One"), "Two."],
      calls: ["invoke_agent completed", "echo helper completed"],
    });
  });
});

test.each(["claude", "codex", "gemini"])("an id finds a conversation of %s once its folder is renamed", async (cli) => {
  const { cwd, outside, ask } = await person();
  await ask(cli, "One.");
  const { id } = await imported(cli, cwd);
  await expect(imported(cli, outside, id)).rejects.toThrow(`It was held in ${cwd}.`);
  renameSync(cwd, `${cwd}-renamed`);
  expect((await imported(cli, `${cwd}-renamed`, id)).texts).toEqual(turns("One"));
});
