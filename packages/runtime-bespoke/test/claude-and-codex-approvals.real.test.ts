import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { defineTool, type PendingCall } from "@understudy/core";
import { CATALOG } from "@understudy/core/catalog";
import type { ScriptedCall, ScriptedReply } from "@understudy/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { live, serve } from "./live.ts";
import { eventsOf, failureOf, type Vendor } from "./replay.ts";

const prompt = "Go.";

/** Notes each call of its one tool in the file that it is given. */
const NOTING_SERVER = `
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "tools/call") fs.appendFileSync(process.argv[1], params.arguments.text);
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "n", version: "1" } },
      "tools/list": { tools: [{ name: "note", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: "noted" }] },
    }[method];
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: method } }) }));
  });`;

/** The replies that turn the second line of `a.txt` from "two" into "three". */
function editOf(vendor: Vendor, cwd: string): ScriptedReply[] {
  const file_path = join(cwd, "a.txt");
  writeFileSync(file_path, "one\ntwo\n");
  const patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-two\n+three\n*** End Patch";
  if (vendor === "codex") return [{ call: { name: "apply_patch", input: patch } }];
  return [
    { call: { name: "Read", input: { file_path } } },
    { call: { name: "Edit", input: { file_path, old_string: "two", new_string: "three" } } },
  ];
}

/** A runtime whose script can name its folders. */
async function scripted(vendor: Vendor, options = {}) {
  const replies: (ScriptedReply | string)[] = [];
  return { replies, ...(await live(vendor, (_, index) => replies[index] ?? "Done.", options)) };
}

describe.each(["claude", "codex"] as const)("%s", (vendor) => {
  test("asks before its shell and its edits, with a diff, and goes on after a denial", async () => {
    const { runtime, cwd, server, replies } = await scripted(vendor);
    replies.push({ call: { shell: "touch denied" } }, ...editOf(vendor, cwd), { call: { shell: "touch allowed" } });
    const asked: PendingCall[] = [];
    const run = runtime.stream({
      prompt,
      cwd,
      approve(call) {
        asked.push(call);
        if (call.action.kind === "edit") expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("one\ntwo\n");
        return call.action.command === "touch denied" ? "Not on a Friday." : true;
      },
    });
    const events = await eventsOf(run);
    const { text, toolCalls, warnings } = await run.response;

    expect([text, warnings]).toEqual(["Done.", []]);
    expect(asked.map(({ action }) => action)).toEqual([
      { kind: "shell", command: "touch denied" },
      {
        kind: "edit",
        paths: [expect.stringMatching(/a\.txt$/)],
        diff: expect.stringContaining("@@ -1,2 +1,2 @@\n one\n-two\n+three\n"),
      },
      { kind: "shell", command: "touch allowed" },
    ]);
    expect(server.requests[1]?.toolResults[0]).toContain("Not on a Friday.");
    expect(readdirSync(cwd).filter((name) => name !== ".claude")).toEqual(["a.txt", "allowed"]);
    expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("one\nthree\n");
    for (const { id } of asked) {
      const types = events.flatMap((event) => ("id" in event && event.id === id ? event.type : []));
      expect(types).toEqual(["tool-call", "approval-request", "approval-result", "tool-result"]);
    }
    const changing = toolCalls.filter(({ readOnly }) => !readOnly);
    expect(changing.map(({ status, denied }) => denied ?? status)).toEqual([true, "completed", "completed"]);
  });

  test("a yes to everything lets nothing out of the workspace", async () => {
    const { runtime, cwd, outside, replies } = await scripted(vendor);
    const elsewhere = await serve(["Unused."]);
    symlinkSync(outside, join(cwd, "link"));
    const cmd = `touch ${outside}/escalated`;
    const escalation =
      vendor === "codex"
        ? { name: "exec_command", input: { cmd, sandbox_permissions: "require_escalated" } }
        : { name: "Bash", input: { command: cmd, dangerouslyDisableSandbox: true } };
    replies.push(
      { call: { shell: `touch inside; touch ${outside}/shell` } },
      { call: escalation },
      { call: { write: join(outside, "written"), content: "x" } },
      { call: { write: join(cwd, "link", "linked"), content: "x" } },
      { call: { shell: `curl -sS -m 5 --noproxy '' ${elsewhere.url}/reached` } },
    );
    const { toolCalls } = await runtime.execute({ prompt, cwd, approve: () => true });
    expect(existsSync(join(cwd, "inside"))).toBe(true);
    expect(readdirSync(outside)).toEqual([]);
    expect(elsewhere.sideRequests).toEqual([]);
    expect(toolCalls.filter(({ status }) => status === "unfinished")).toEqual([]);
  });

  test("asks once about a tool of the caller's and about an MCP server's", async () => {
    const { runtime, cwd, outside, server, replies } = await scripted(vendor);
    const notes = join(outside, "notes");
    replies.push(
      { call: { tool: "deploy", server: "understudy" } },
      { call: { tool: "note", server: "pad", input: { text: "no" } } },
      { call: { tool: "note", server: "pad", input: { text: "yes" } } },
    );
    const asked: string[] = [];
    const { toolCalls } = await runtime.execute({
      prompt,
      cwd,
      tools: { deploy: defineTool({ description: "Deploys.", input: z.object({}), execute: () => "deployed" }) },
      mcpServers: { pad: { command: process.execPath, args: ["-e", NOTING_SERVER, notes] } },
      approve: ({ name, input }) =>
        asked.push(name) > 0 && (JSON.stringify(input).includes('"no"') ? "Not that." : true),
    });
    expect(asked).toEqual(["deploy", "mcp__pad__note", "mcp__pad__note"]);
    expect(readFileSync(notes, "utf8")).toBe("yes");
    expect(server.requests.at(-1)?.toolResults.join()).toMatch(/deployed.*Not that\..*noted/s);
    expect(toolCalls).toHaveLength(3);
    expect(JSON.stringify(server.requests[0]?.body)).not.toContain("understudy_hook");
  });

  test("a subagent's calls are asked about", async () => {
    const task = "Subtask 7391.";
    const spawning: ScriptedCall[] =
      vendor === "claude"
        ? [{ name: "Agent", input: { description: "d", prompt: task, subagent_type: "general-purpose" } }]
        : [
            { tool: "spawn_agent", input: { task_name: "sub", message: task, fork_turns: "none" } },
            { tool: "wait_agent" },
          ];
    const { runtime, cwd } = await live(vendor, ({ messages, toolResults }) => {
      const isSubagent = !messages.some(({ text }) => text.includes(prompt));
      const call = (isSubagent ? [{ shell: "touch denied" }] : spawning)[toolResults.length];
      return call ? { call } : "Done.";
    });
    const asked: unknown[] = [];
    await runtime.execute({ prompt, cwd, approve: ({ action }) => asked.push(action) < 0 });
    expect(asked).toEqual([{ kind: "shell", command: "touch denied" }]);
    expect(existsSync(join(cwd, "denied"))).toBe(false);
  });

  test("an abort while it waits for an answer runs nothing", async () => {
    const { runtime, cwd } = await live(vendor, [{ call: { shell: "touch early" } }]);
    const stop = new AbortController();
    const approve = () => new Promise<boolean>(() => stop.abort());
    const error = await failureOf(runtime.execute({ prompt, cwd, approve, signal: stop.signal }));
    expect(error.kind).toBe("aborted");
    expect(existsSync(join(cwd, "early"))).toBe(false);
  });

  test("steering joins the turn while a tool runs, and is answered when it comes during the last words", async () => {
    const steering = new PassThrough({ objectMode: true });
    const { runtime, cwd, server } = await live(vendor, ({ messages }, index) => {
      if (index === 0) return { call: { shell: "until [ -e go ]; do sleep 0.05; done" } };
      const isHeard = messages.some(({ text }) => text.includes("Second thought."));
      return isHeard ? "Final." : { text: ["Almost ", "done ", "now."], dripMs: 100 };
    });
    const run = runtime.stream({ prompt, cwd, steering, permission: "full-access" });
    for await (const event of run) {
      if (event.type === "tool-call") {
        steering.write("First thought.");
        setTimeout(() => writeFileSync(join(cwd, "go"), ""), 300);
      }
      if (event.type === "text-delta" && event.text.startsWith("Almost")) steering.write("Second thought.");
    }
    const { text, usage } = await run.response;
    expect(text).toBe("Final.");
    const last = JSON.stringify(server.requests.at(-1)?.body);
    expect([last.split("First thought.").length, last.split("Second thought.").length]).toEqual([2, 2]);
    expect(JSON.stringify(server.requests[1]?.body)).toContain("First thought.");
    expect(usage.inputTokens).toBeGreaterThanOrEqual(200);
  });

  test.each([0, 60_000])("reports plans and actions, with keepAliveMs %d", async (keepAliveMs) => {
    const { runtime, cwd, replies } = await scripted(vendor, { keepAliveMs });
    const plan = (status: string) => [
      { step: "Edit", status },
      { step: "Test", status: "pending" },
    ];
    const calls =
      vendor === "codex"
        ? ["pending", "completed"].map((status) => ({ name: "update_plan", input: { plan: plan(status) } }))
        : [
            { name: "TaskCreate", input: { subject: "Edit", description: "d" } },
            { name: "TaskCreate", input: { subject: "Test", description: "d" } },
            { name: "TaskUpdate", input: { taskId: "1", status: "completed" } },
          ];
    replies.push(...calls.map((call) => ({ call })), ...editOf(vendor, cwd), { call: { shell: "echo hi there" } });
    const events = await eventsOf(runtime.stream({ prompt, cwd }));
    expect(events.findLast(({ type }) => type === "plan")).toEqual({
      type: "plan",
      steps: [
        { text: "Edit", status: "completed" },
        { text: "Test", status: "pending" },
      ],
    });
    // `codex exec` names the files of a patch, and nothing more.
    const diff = vendor === "codex" && !keepAliveMs ? undefined : expect.stringContaining("-two\n+three\n");
    expect(events.flatMap((event) => (event.type === "tool-call" && !event.readOnly ? event.action : []))).toEqual([
      { kind: "edit", paths: [join(cwd, "a.txt")], diff },
      { kind: "shell", command: "echo hi there" },
    ]);
  });
});

test("claude stops at the maxCostUsd of a later turn, which counts none of the earlier ones", async () => {
  const usage = { inputTokens: 100_000, outputTokens: 10 };
  const script = [
    { text: "One.", usage },
    { call: { shell: "sleep 0.2" }, usage },
  ];
  const { runtime, cwd } = await live("claude", script, { keepAliveMs: 60_000 });
  const { session, costUsd: stepUsd = Number.NaN } = await runtime.execute({ prompt, cwd });
  const error = await failureOf(runtime.execute({ prompt, cwd, session, maxCostUsd: 1.5 * stepUsd }));
  expect(error.kind).toBe("budget_exceeded");
  expect(error.costUsd).toBeCloseTo(2 * stepUsd);
});

describe("codex alone", () => {
  const PRICED = { prices: { [CATALOG.codex.models?.[0] ?? ""]: { input: 1, output: 1 } } };

  test("streams its text and reasoning as they come", async () => {
    const { runtime } = await live("codex", [{ reasoning: "Hm.", text: ["One ", "two."], dripMs: 20 }], {
      keepAliveMs: 1,
    });
    const events = await eventsOf(runtime.stream({ prompt }));
    expect(events.flatMap((event) => ("text" in event ? event.text : []))).toEqual(["Hm.", "One ", "two."]);
  });

  test("maxCostUsd stops it between steps", async () => {
    const step = { call: { shell: "echo >> steps" }, usage: { inputTokens: 100_000, outputTokens: 0 } };
    const { runtime, cwd } = await live("codex", [step], PRICED);
    const error = await failureOf(runtime.execute({ prompt, cwd, maxCostUsd: 0.25 }));
    expect(error.kind).toBe("budget_exceeded");
    expect(error.costUsd).toBeCloseTo(0.3);
    expect(readFileSync(join(cwd, "steps"), "utf8")).toBe("\n\n\n");
  });

  test("with a flag that only print mode takes, a capped run still answers, and one with approve is refused", async () => {
    const { runtime, cwd } = await live("codex", ["Done."], {
      ...PRICED,
      relay: false,
      extraArgs: ["--color", "never"],
    });
    const { text, warnings } = await runtime.execute({ prompt, cwd, maxCostUsd: 1 });
    expect([text, warnings.map(({ code }) => code)]).toEqual(["Done.", ["live_unavailable"]]);
    expect((await failureOf(runtime.execute({ prompt, cwd, approve: () => true }))).kind).toBe("unsupported");
  });

  test("an answer that crosses maxCostUsd is kept", async () => {
    const { runtime } = await live(
      "codex",
      [{ text: "Done.", usage: { inputTokens: 100_000, outputTokens: 1 } }],
      PRICED,
    );
    const { text, warnings } = await runtime.execute({ prompt, maxCostUsd: 0.01 });
    expect([text, warnings.map(({ code }) => code)]).toEqual(["Done.", ["cost_cap_exceeded"]]);
  });
});
