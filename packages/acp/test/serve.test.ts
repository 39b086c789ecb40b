import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { serveAcp } from "@understudy/acp";
import { memoryStore } from "@understudy/core";
import { failover } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { schemaFaults } from "./protocol.ts";

const place = { cwd: mkdtempSync(join(tmpdir(), "acp-serve-")), mcpServers: [] };
afterAll(() => rmSync(place.cwd, { recursive: true }));

const text = (words) => ({ type: "text", text: words });
const shell = (command) => ({ name: "shell", input: { command }, action: { kind: "shell", command }, output: "ok" });

/** A client on raw lines. When the test ends, every message that it got is checked against the schema. */
async function connect(agent, options = {}, answer = () => "allow_once") {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const [sent, received] = [[], []];
  const served = serveAcp(agent, { ...options, input, output });
  const send = (message) => input.write(`${JSON.stringify(sent[sent.push({ jsonrpc: "2.0", ...message }) - 1])}\n`);
  createInterface(output).on("line", (line) => {
    const message = received[received.push(JSON.parse(line)) - 1];
    const optionId = message.method === "session/request_permission" && answer(message.params);
    if (optionId) send({ id: message.id, result: { outcome: { outcome: "selected", optionId } } });
  });
  async function call(method, params) {
    const id = `client-${sent.length}`;
    send({ id, method, params });
    const { result, error } = await vi.waitUntil(() => received.find((one) => one.id === id), {
      timeout: 30_000,
      interval: 5,
    });
    return result ?? { error };
  }
  const end = () => input.end() && served;
  onTestFinished(async () => {
    await end();
    expect(schemaFaults(received, sent)).toEqual([]);
  });
  expect(await call("initialize", { protocolVersion: 1 })).toMatchObject({ agentCapabilities: { loadSession: true } });
  const updates = (kind) =>
    received.flatMap(({ params }) => (params?.update?.sessionUpdate === kind ? params.update : []));
  return {
    input,
    received,
    send,
    call,
    end,
    updates,
    open: async (given = place) => (await call("session/new", given)).sessionId,
    prompt: (sessionId, ...prompt) => call("session/prompt", { sessionId, prompt }),
    said: () =>
      updates("agent_message_chunk")
        .map(({ content }) => content.text)
        .join(""),
    questions: () =>
      received.filter(({ method }) => method === "session/request_permission").map(({ params }) => params.toolCall),
  };
}

test("a failover reads as one answer with a notice, and calls, diffs, plans and usage are updates", async () => {
  const diff = "--- a.ts\n+++ a.ts\n@@ -1,2 +1,2 @@\n same\n--- old\n+++ new\n";
  const edit = { name: "edit", action: { kind: "edit", paths: ["a.ts"], diff } };
  const first = {
    reasoning: "Hm.",
    plan: [{ text: "Fix", status: "in-progress" }],
    text: "Half",
    costUsd: 1,
    error: "overloaded",
  };
  const client = await connect(
    failover([
      scriptedRuntime([{ ...first, toolCalls: [edit, { name: "slow", readOnly: true, unfinished: true }] }], {
        id: "a",
      }),
      scriptedRuntime(
        [{ toolCalls: [shell("make")], text: "Done.", usage: { inputTokens: 90, outputTokens: 10 }, costUsd: 2 }],
        { id: "b" },
      ),
    ]),
  );
  expect(await client.prompt(await client.open(), text("Fix it."))).toEqual({ stopReason: "end_turn" });

  expect(client.said()).toBe("Half\n\n> a is overloaded. b goes on.\n\nDone.");
  expect(client.updates("tool_call")).toMatchObject([
    {
      kind: "edit",
      content: [{ type: "diff", path: `${place.cwd}/a.ts`, oldText: "same\n-- old\n", newText: "same\n++ new\n" }],
    },
    { title: "slow" },
    { kind: "execute", title: "make" },
  ]);
  const lastStatus = new Map(client.updates("tool_call_update").map(({ toolCallId, status }) => [toolCallId, status]));
  expect([...lastStatus.values()]).toEqual(["completed", "failed", "completed"]);
  expect(client.updates("plan")).toMatchObject([{ entries: [{ content: "Fix", status: "in_progress" }] }]);
  expect(client.updates("usage_update").at(-1)).toMatchObject({ used: 100, cost: { amount: 3 } });
  expect(client.updates("agent_thought_chunk")).toHaveLength(1);
});

test('"always" holds across vendors and a restart, for that session and command alone', async () => {
  const store = memoryStore();
  const calling = (id, ending = {}) =>
    scriptedRuntime([{ toolCalls: [shell("make"), shell("rm -r src")], text: "Done.", ...ending }], { id });
  const answer = ({ toolCall }) => (toolCall.title === "make" ? "allow_always" : "reject_once");
  const first = await connect(failover([calling("a", { error: "network" }), calling("b")]), { store }, answer);
  const sessionId = await first.open();
  await first.prompt(sessionId, text("Build."));
  await first.end();
  expect(first.questions().map(({ title }) => title)).toEqual(["make", "rm -r src", "rm -r src"]);

  const runtime = calling("c");
  const second = await connect(runtime, { store }, answer);
  await second.call("session/load", { sessionId, ...place });
  expect([second.updates("user_message_chunk").length, second.updates("tool_call").length, second.said()]).toEqual([
    1,
    4,
    "Done.",
  ]);
  await second.prompt(sessionId, text("Again."));
  await second.prompt(await second.open(), text("Elsewhere."));
  expect(second.questions().map(({ title }) => title)).toEqual(["rm -r src", "make", "rm -r src"]);
  expect(runtime.requests[0].history[0].text).toMatch(/^Build\..*DENIED/s);
});

test("a cancel stops one session, even at an open question, and its next turn knows what was done", async () => {
  const runtime = scriptedRuntime(({ prompt }) => ({
    toolCalls: prompt === "Deploy." ? [shell("build"), shell("ship")] : [],
    text: "Done.",
  }));
  const client = await connect(runtime, {}, ({ toolCall }) => toolCall.title === "build" && "allow_once");
  const [stopped, other] = [await client.open(), await client.open()];
  const pending = client.prompt(stopped, text("Deploy."));
  await vi.waitUntil(() => client.questions().length === 2, 30_000);
  expect(await client.prompt(other, text("Hi."))).toEqual({ stopReason: "end_turn" });
  client.send({ method: "session/cancel", params: { sessionId: stopped } });
  expect(await pending).toEqual({ stopReason: "cancelled" });
  await client.prompt(stopped, text("What now?"));
  expect(runtime.requests.at(-1).prompt).toContain('[completed] "shell" {"command":"build"}');
});

test("the level, model and effort are chosen by the client, within the server's level", async () => {
  const runtime = scriptedRuntime(["Done."]);
  const agent = { ...runtime, listModels: async () => [{ id: "listed" }] };
  const client = await connect(agent, { request: { permission: "workspace-write", maxCostUsd: 2 } });
  const sessionId = await client.open();
  await vi.waitUntil(() => client.updates("config_option_update").length > 0, 30_000);
  expect(client.updates("config_option_update")[0].configOptions[1].options.map(({ value }) => value)).toEqual([
    "default",
    "listed",
  ]);
  expect(await client.call("session/set_mode", { sessionId, modeId: "full-access" })).toMatchObject({
    error: { code: -32602 },
  });
  await client.call("session/set_mode", { sessionId, modeId: "read-only" });
  await client.call("session/set_config_option", { sessionId, configId: "model", value: "unlisted" });
  await client.call("session/set_config_option", { sessionId, configId: "effort", value: "high" });
  await client.prompt(sessionId, text("Hi."));
  expect(runtime.requests[0]).toMatchObject({
    permission: "read-only",
    model: "unlisted",
    effort: "high",
    maxCostUsd: 2,
  });
});

test("the client's servers, images and files reach the agent, and its secrets are not stored", async () => {
  const [runtime, store] = [scriptedRuntime(["Done."]), memoryStore()];
  const client = await connect(runtime, { store });
  const headers = [{ name: "Authorization", value: "Bearer editor-token-123" }];
  const mcpServers = [
    { name: "My tools", command: "/bin/tools", args: ["-v"], env: [{ name: "A", value: "b" }] },
    { type: "http", name: "My/tools", url: "http://127.0.0.1:1/mcp", headers },
  ];
  const file = { type: "resource", resource: { uri: "file:///a.ts", text: "const unsaved = 1;" } };
  await client.prompt(await client.open({ ...place, mcpServers }), text("Explain"), file, {
    type: "image",
    data: "AA==",
    mimeType: "image/png",
  });
  expect(runtime.requests[0]).toMatchObject({
    prompt: expect.stringMatching(/^Explain file:\/\/\/a\.ts.*const unsaved = 1;/s),
    images: [{ data: "AA==", mediaType: "image/png" }],
    mcpServers: {
      My_tools: { args: ["-v"], env: { A: "b" } },
      My_tools_1: { headers: { Authorization: headers[0].value } },
    },
  });
  expect(JSON.stringify(await store.list(""))).not.toContain("editor-token");
});

test("a bad message or a failed turn gets an error, and harms no session", async () => {
  const client = await connect(scriptedRuntime([{ error: "auth" }, "Done."]));
  const sessionId = await client.open();
  client.input.write("not json\n[]\n");
  const codeOf = async (method, params) => (await client.call(method, params)).error.code;
  expect([
    await codeOf("session/dance", {}),
    await codeOf("session/prompt", { sessionId }),
    await codeOf("session/prompt", { sessionId, prompt: [] }),
    await codeOf("session/prompt", { sessionId: "nobody", prompt: [text("Hi.")] }),
    await codeOf("session/new", { ...place, cwd: "/no/such/folder" }),
    await codeOf("session/load", { ...place, sessionId: "../nobody" }),
  ]).toEqual([-32601, -32602, -32602, -32602, -32602, -32002]);
  expect(client.received.filter(({ id }) => id === null).map(({ error }) => error.code)).toEqual([-32700, -32600]);
  expect(await client.prompt(sessionId, text("Hi."))).toMatchObject({ error: { data: { kind: "auth" } } });
  expect(await client.prompt(sessionId, text("Hi."))).toEqual({ stopReason: "end_turn" });
});

test("the end of the input stops the turns, saves them and closes the agent", async () => {
  const [runtime, store, close] = [
    scriptedRuntime([{ toolCalls: [shell("migrate")], stall: true }]),
    memoryStore(),
    vi.fn(),
  ];
  const client = await connect({ ...runtime, close }, { store, ask: false });
  client.send({ id: 1, method: "session/prompt", params: { sessionId: await client.open(), prompt: [text("Go.")] } });
  await vi.waitUntil(() => client.updates("tool_call_update").length > 0, 30_000);
  await client.end();
  expect([runtime.requests[0].signal.aborted, close.mock.calls.length]).toEqual([true, 1]);
  expect((await store.list("acp/"))[0].value.session.work).toMatchObject([
    { unfinished: true, attempts: [{ stopped: "aborted" }] },
  ]);
});

test("a version 1 record opens whole, and only for its tenant", async () => {
  const store = memoryStore();
  const { key, value } = JSON.parse(
    readFileSync(new URL("./fixtures/session-record-v1.json", import.meta.url), "utf8"),
  );
  await store.compareAndSet(key, undefined, value);
  const runtime = scriptedRuntime([{ toolCalls: [shell("make")], text: "Done.", costUsd: 1 }]);
  const load = { sessionId: "s-1", ...place };
  expect(await (await connect(runtime, { store })).call("session/load", load)).toMatchObject({
    error: { code: -32002 },
  });
  const client = await connect(runtime, { store, request: { tenant: "acme" } });
  await client.call("session/load", load);
  await client.prompt("s-1", text("Again."));
  expect(runtime.requests[0]).toMatchObject({
    permission: "read-only",
    model: "opus",
    effort: "high",
    history: value.session.transcript,
  });
  expect([client.questions(), client.updates("usage_update")[0].cost.amount]).toEqual([[], 1.25]);
});

test("a stored turn that a crash cut short is shown and handed over", async () => {
  const store = memoryStore();
  const records = JSON.parse(readFileSync(new URL("./fixtures/turn-log-v1.json", import.meta.url), "utf8"));
  for (const [key, value] of Object.entries(records)) await store.compareAndSet(key, undefined, value);
  const agent = scriptedRuntime(["Done."]);
  const client = await connect(agent, { store, ask: false });
  await client.call("session/load", { ...place, sessionId: "s1" });
  expect(client.updates("tool_call")).toHaveLength(1);
  await client.prompt("s1", text("Migrate."));
  expect(agent.requests[0].prompt).toContain('[completed] "migrate" {"to":"v42"} -> "3 tables"');
});

test("a turn is added to the store in pages, which another server can read and which go when it ends", async () => {
  const store = memoryStore();
  const first = await connect(scriptedRuntime([{ toolCalls: [shell("make")], stall: true }]), { store, ask: false });
  const sessionId = await first.open();
  const turn = first.prompt(sessionId, text("Build."));
  await vi.waitUntil(() => first.updates("tool_call_update").length > 0);

  const second = await connect(scriptedRuntime(["Done."]), { store });
  await second.call("session/load", { ...place, sessionId });
  expect(second.updates("tool_call")).toHaveLength(1);
  first.send({ method: "session/cancel", params: { sessionId } });
  await turn;
  expect(await store.list("acp/")).toHaveLength(1);
});
