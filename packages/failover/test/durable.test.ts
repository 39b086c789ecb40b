import { readFileSync } from "node:fs";
import { memoryStore } from "@understudy/core";
import { failover, pinned } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { answers, codesOf, failureOf, outcomesOf, prompt } from "./members.ts";

afterEach(() => vi.useRealTimers());

const job = { prompt, runId: "job-1" };
const deploy = { name: "deploy", input: { env: "prod" }, output: "v7 is live" };
const tool = (execute) => ({ description: "", input: z.object({}), execute });
const contents = async (store) => JSON.stringify(await store.list(""));

/** A host's way to the store, which can be cut as a crash or a partition would. */
function cable(store) {
  const link = { isCut: false, cut: () => new Promise(() => {}) };
  const methods = Object.keys(store).map((name) => [
    name,
    (...args) => (link.isCut ? link.cut() : store[name](...args)),
  ]);
  return Object.assign(link, Object.fromEntries(methods));
}

test("a finished run returns its stored result, and asks nobody", async () => {
  const store = memoryStore();
  const runtime = scriptedRuntime([
    { toolCalls: [deploy], text: '{"on":"2026-01-02"}', costUsd: 0.5, sessionId: "s-1" },
  ]);
  const request = { ...job, output: z.object({ on: z.string().transform((text) => new Date(text)) }) };
  const first = await failover([runtime], { store }).execute(request);
  expect(await failover([runtime], { store }).execute(request)).toEqual(first);
  expect(await failover([runtime], { store }).execute({ ...request, session: first.session })).toEqual(first);
  expect(runtime.requests).toHaveLength(1);
});

test("a finished run takes no steering, which would reach nobody", async () => {
  const chain = failover([answers("a")], { store: memoryStore() });
  const first = await chain.execute(job);
  const steering = (async function* () {
    yield "Also deploy.";
  })();
  expect((await chain.execute({ ...job, steering })).session).toEqual(first.session);
  expect((await steering.next()).value).toBe("Also deploy.");
});

test("timeoutMs holds while the chain looks for its store", async () => {
  const mute = { ...answers("a"), describe: () => new Promise(() => {}) };
  expect((await failureOf(failover([mute]).execute({ ...job, timeoutMs: 20 }))).kind).toBe("timeout");
});

test("ids are kept apart by tenant, and one id takes one prompt", async () => {
  const runtime = answers("a");
  const chain = failover([runtime], { store: memoryStore() });
  await chain.execute({ ...job, tenant: "a" });
  await chain.execute({ ...job, tenant: "b", prompt: "Other." });
  const error = await failureOf(chain.execute({ ...job, tenant: "a", prompt: "Other." }));
  expect([error.kind, runtime.requests.length]).toEqual(["invalid_request", 2]);
});

test("ten calls at once do the work once, however long it takes", async () => {
  vi.useFakeTimers({ shouldAdvanceTime: true });
  const store = memoryStore();
  const runtime = scriptedRuntime([{ delayMs: 120_000, text: "Done." }]);
  const calls = Promise.all(Array.from({ length: 10 }, () => failover([runtime], { store }).execute(job)));
  await vi.waitUntil(() => runtime.requests.length > 0);
  await vi.advanceTimersByTimeAsync(130_000);
  expect([new Set((await calls).map(({ text }) => text)), runtime.requests.length]).toEqual([new Set(["Done."]), 1]);
});

test("a call that is waiting for another gives up at its own timeoutMs, and harms nothing", async () => {
  const slow = scriptedRuntime([{ stall: true }]);
  const chain = failover([slow], { store: memoryStore() });
  const run = chain.stream(job);
  const ending = failureOf(run.response);
  await vi.waitUntil(() => slow.requests.length > 0);
  for (const _ of [1, 2]) expect((await failureOf(chain.execute({ ...job, timeoutMs: 30 }))).kind).toBe("timeout");
  run.abort();
  expect([(await ending).kind, slow.requests.length]).toEqual(["aborted", 1]);
});

test("a failed run is continued within the same maxCostUsd, and its own error.session adds nothing twice", async () => {
  const store = memoryStore();
  const request = { ...job, maxCostUsd: 3 };
  const first = scriptedRuntime([{ toolCalls: [deploy], costUsd: 2, error: "network" }], { id: "a" });
  const { session } = await failureOf(failover([first], { store }).execute(request));
  const second = scriptedRuntime([{ text: "Done.", costUsd: 0.5 }], { id: "b" });
  const response = await failover([second], { store }).execute({ ...request, session });
  expect([second.requests[0].maxCostUsd, second.requests[0].prompt.match(/"deploy"/g).length]).toEqual([1, 1]);
  expect([response.costUsd, outcomesOf(response), response.session.transcript.length]).toEqual([
    2.5,
    ["a failed", "b succeeded"],
    2,
  ]);
});

test.each([
  ["a spent maxCostUsd", { maxCostUsd: 2 }, {}, "budget_exceeded"],
  ["stop", {}, { afterSideEffects: "stop" }, "network"],
])("%s holds over calls", async (_name, fields, options, kind) => {
  const store = memoryStore();
  const call = (runtime) => failureOf(failover([runtime], { store, ...options }).execute({ ...job, ...fields }));
  await call(scriptedRuntime([{ toolCalls: [deploy], costUsd: 2, error: "network" }], { id: "a" }));
  const second = answers("b");
  expect([(await call(second)).kind, second.requests]).toEqual([kind, []]);
});

test("a function starts only once its call is stored, even if its runtime never reports it", async () => {
  const store = memoryStore();
  let seen = "";
  const silent = scriptedRuntime(async ({ tools, signal }) => {
    await tools.refund.execute({}, { signal });
    return "Done.";
  });
  const refund = tool(async () => {
    seen = await contents(store);
  });
  await failover([failover([silent])], { store }).execute({ ...job, tools: { refund } });
  expect(seen).toContain('"refund"');
});

test("a dead holder's lease lapses within 30 s, and when it comes back it can do no more", async () => {
  vi.useFakeTimers({ shouldAdvanceTime: true });
  const store = memoryStore();
  const link = cable(store);
  const done = [];
  let wake = () => {};
  const frozen = scriptedRuntime([{ toolCalls: [deploy, { name: "freeze" }, { name: "again" }], text: "Late." }], {
    id: "a",
  });
  const tools = {
    freeze: tool(() => {
      link.isCut = true;
      return new Promise((resolve) => {
        wake = resolve;
      });
    }),
    again: tool(() => done.push("again")),
  };
  const zombie = failureOf(failover([frozen], { store: link }).execute({ ...job, tools }));
  await vi.waitUntil(() => link.isCut);
  link.cut = () => Promise.reject(new Error("No route."));

  const backup = answers("b");
  const second = failover([backup], { store }).execute(job);
  await vi.advanceTimersByTimeAsync(29_000);
  await vi.waitUntil(() => backup.requests.length > 0);
  expect((await second).attempts).toMatchObject([{ runtime: "a", error: { kind: "crashed" } }, { runtime: "b" }]);
  expect(backup.requests[0].prompt).toMatch(/\[completed\] "deploy".*\[UNFINISHED, may have partly run\] "freeze"/s);
  link.isCut = false;
  wake();
  expect([(await zombie).kind, done]).toEqual(["unavailable", []]);
});

test("a host that was only suspended finds its next page taken, and stops before its next call", async () => {
  const store = memoryStore();
  const done = [];
  const backup = answers("b");
  const tools = {
    suspend: tool(async () => {
      for (const { key } of await store.list("lease/")) await store.delete(key);
      await failover([backup], { store }).execute(job);
    }),
    again: tool(() => done.push("again")),
  };
  const first = scriptedRuntime([{ toolCalls: [{ name: "suspend" }, { name: "again" }], text: "Late." }]);
  const error = await failureOf(failover([first], { store }).execute({ ...job, tools }));
  expect([error.message, done]).toEqual([expect.stringContaining("taken it over"), []]);
  expect((await failover([first], { store }).execute(job)).text).toBe("From b.");
});

test("with the store down, the run does not start", async () => {
  const link = Object.assign(cable(memoryStore()), { isCut: true, cut: () => Promise.reject(new Error("No route.")) });
  const runtime = answers("a");
  const error = await failureOf(failover([runtime], { store: link }).execute(job));
  expect([error.kind, error.message, runtime.requests]).toEqual([
    "unavailable",
    expect.stringContaining("No route."),
    [],
  ]);
});

test("a journal holds no secret and no prompt, and expires", async () => {
  vi.useFakeTimers({ shouldAdvanceTime: true });
  const store = memoryStore();
  const [key, foreign] = ["tenant-key-0123456789", "ghp_0123456789abcdefghij"];
  const runtime = scriptedRuntime([
    { toolCalls: [{ name: "env", input: { key }, output: `${key} ${foreign}` }], text: key },
  ]);
  await failover([runtime], { store }).execute({ ...job, credentials: { openai: { apiKey: key } } });
  expect(await contents(store)).toMatch(new RegExp(`^(?!.*(${key}|${foreign}|${prompt})).*"env"`));
  vi.advanceTimersByTime(8 * 86_400_000);
  expect(await store.list("")).toEqual([]);
});

test("a chain that only wraps another uses its store, and one with no store refuses a runId", async () => {
  const runtime = answers("a");
  const wrapped = pinned(failover([runtime], { store: memoryStore() }), { runtime: "a" });
  await wrapped.execute(job);
  expect([codesOf(await wrapped.execute(job)), runtime.requests.length]).toEqual([[], 1]);
  for (const agent of [runtime, failover([runtime])]) {
    const { kind, message } = await failureOf(agent.execute(job));
    expect([kind, message, runtime.requests.length]).toEqual([
      "invalid_request",
      expect.stringContaining("no store"),
      1,
    ]);
  }
});

async function fixtureStore(change = (value) => value, name = "journal-v1") {
  const store = memoryStore();
  const records = JSON.parse(readFileSync(new URL(`./fixtures/${name}.json`, import.meta.url), "utf8"));
  for (const [key, value] of Object.entries(records)) await store.compareAndSet(key, undefined, change(value));
  return store;
}

test("a version 1 journal opens whole: one run crashed, and one finished", async () => {
  const runtime = answers("c");
  const chain = failover([runtime], { store: await fixtureStore() });
  expect(await chain.execute({ prompt, runId: "finished" })).toMatchObject({
    text: "Done.",
    runtime: "b",
    costUsd: 0.75,
    toolCalls: [{ ...deploy, status: "completed" }],
    session: { vendor: { id: "s-1" } },
  });
  expect(outcomesOf(await chain.execute({ prompt, runId: "crashed" }))).toEqual(["a failed", "c succeeded"]);
  expect(runtime.requests[0].prompt).toMatch(
    /added:\nUse staging.*"Ship it".*"v7 is live".*DENIED.*"drop".*UNFINISHED.*"refund"/s,
  );
});

test("a version 1 journal, which names no folder, is not given to another conversation", async () => {
  const chain = failover([answers("c")], { store: await fixtureStore() });
  const { session } = await answers("c").execute({ prompt });
  expect((await failureOf(chain.execute({ prompt, runId: "finished", session }))).kind).toBe("invalid_request");
  expect((await chain.execute({ prompt, runId: "finished", cwd: "." })).text).toBe("Done.");
});

test("a version 1 journal with its task and count opens for that task alone, and shows a lost page", async () => {
  const store = await fixtureStore(undefined, "journal-v1-count");
  const chain = failover([answers("c")], { store });
  const history = [
    { role: "user", text: "Hi." },
    { role: "assistant", text: "Hello." },
  ];
  const request = { prompt, runId: "finished", history };
  expect((await chain.execute(request)).text).toBe("Done.");
  for (const change of [{ cwd: "." }, { history: [] }])
    expect((await failureOf(chain.execute({ ...request, ...change }))).kind).toBe("invalid_request");
  await store.delete((await store.list("journal/")).findLast(({ value }) => value.entries).key);
  expect((await failureOf(chain.execute(request))).message).toContain("lost part");
});

test("a version 1 journal whose prompt held a key opens for that prompt, with the key or redacted", async () => {
  const chain = failover([answers("c")], { store: await fixtureStore(undefined, "journal-v1-redacted-prompt") });
  const revoke = (key) => chain.execute({ prompt: `Revoke ${key}.`, runId: "finished" });
  for (const key of [`sk-ant-api03-${"x".repeat(40)}`, "[redacted]"]) expect((await revoke(key)).runtime).toBe("a");
  expect((await failureOf(revoke("nothing"))).kind).toBe("invalid_request");
});

test("a journal of a newer release is left alone", async () => {
  const store = await fixtureStore((value) => ({ ...value, version: 2 }));
  const before = JSON.stringify(await store.list("journal/"));
  const error = await failureOf(failover([answers("a")], { store }).execute({ prompt, runId: "crashed" }));
  expect([error.message, JSON.stringify(await store.list("journal/"))]).toEqual([
    expect.stringContaining("newer release"),
    before,
  ]);
});
