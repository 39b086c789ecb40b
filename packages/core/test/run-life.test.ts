import { getEventListeners } from "node:events";
import { AgentError, defineRuntime } from "@understudy/core";
import { sleep } from "@understudy/core/internal";
import { scriptedRuntime } from "@understudy/testing";
import { afterEach, describe, expect, test, vi } from "vitest";
import { collect, failureOf, tick } from "./collect.ts";

const prompt = "Go.";
afterEach(() => vi.useRealTimers());

function endless(log = { produced: 0, isCleanedUp: false }) {
  const runtime = defineRuntime({
    id: "endless",
    async *run() {
      try {
        while (true) yield { type: "text-delta", text: `${++log.produced} ` };
      } finally {
        await sleep(5);
        log.isCleanedUp = true;
      }
    },
  });
  return { runtime, log };
}

describe("starting", () => {
  test("nothing happens until the first next() or until the response is awaited", async () => {
    const runtime = scriptedRuntime(["Hi."]);
    const { response } = runtime.stream({ prompt });
    await tick();
    expect(runtime.requests).toHaveLength(0);
    expect((await response).text).toBe("Hi.");
  });

  test("a reader who attaches in the same tick as the response sees every event", async () => {
    const run = scriptedRuntime([{ text: ["a", "b"], usage: { inputTokens: 3 } }]).stream({ prompt });
    const text = run.response.then((response) => response.text);
    const { types, events } = await collect(run);
    expect(types).toEqual(["attempt-start", "text-delta", "text-delta", "usage", "attempt-end", "run-end"]);
    expect(await text).toBe("ab");
    expect(JSON.parse(JSON.stringify(events))).toStrictEqual(events);
  });

  test("the response can be awaited inside the loop at run-end", async () => {
    const run = scriptedRuntime(["Hi."]).stream({ prompt });
    const seen = [];
    for await (const event of run) if (event.type === "run-end") seen.push((await run.response).text);
    expect(seen).toEqual(["Hi."]);
  });

  test.each([undefined, null, {}, "text"])("stream(%j) does not throw, and its run fails", async (request) => {
    const { types, error } = await collect(scriptedRuntime(["Hi."]).stream(request));
    expect(types).toEqual(["run-end"]);
    expect(error.kind).toBe("invalid_request");
  });
});

describe("failing", () => {
  test("run-end carries the error, which is then thrown with its usage and partial text", async () => {
    const turn = { text: "Half", usage: { outputTokens: 2 }, error: { kind: "rate_limited", retryAt: 5 } };
    const { events, error } = await collect(scriptedRuntime([turn]).stream({ prompt }));
    const facts = { kind: "rate_limited", scope: "account", retryAt: 5, partialText: "Half", sideEffects: false };
    expect(error).toMatchObject({ ...facts, runtime: "scripted", usage: { outputTokens: 2 } });
    expect(events.at(-1)).toMatchObject({ type: "run-end", error: facts });
  });

  test("an ignored response is no unhandled rejection", async () => {
    const onRejection = vi.fn();
    process.on("unhandledRejection", onRejection);
    await collect(scriptedRuntime([{ error: "auth" }]).stream({ prompt }));
    await tick();
    process.off("unhandledRejection", onRejection);
    expect(onRejection).not.toHaveBeenCalled();
  });

  test("a runtime's own bug is a crash that may have changed things", async () => {
    const cause = new TypeError("oops");
    const runtime = scriptedRuntime(() => Promise.reject(cause));
    expect(await failureOf(runtime.execute({ prompt }))).toMatchObject({ kind: "crashed", sideEffects: true, cause });
  });

  test("an empty answer is a failure", async () => {
    expect((await failureOf(scriptedRuntime([" \n"]).execute({ prompt }))).kind).toBe("protocol");
  });

  test.each([
    [{ name: "read", readOnly: true }, false],
    [{ name: "write" }, true],
    [{ name: "shell", unfinished: true }, true],
  ])("after the tool call %j, sideEffects is %s", async (call, sideEffects) => {
    const runtime = scriptedRuntime([{ toolCalls: [call], error: "network" }]);
    expect((await failureOf(runtime.execute({ prompt }))).sideEffects).toBe(sideEffects);
  });

  test("a caller's tool that ran is reported even if the runtime never said so", async () => {
    const send = { description: "", input: { jsonSchema: {}, validate: (value) => value }, execute: () => "sent" };
    const runtime = scriptedRuntime(async ({ tools, signal }) => {
      await tools.send.execute({ to: "a" }, { signal });
      return { error: "network" };
    });
    const { events, error } = await collect(runtime.stream({ prompt, tools: { send } }));
    expect(error.sideEffects).toBe(true);
    expect(events.filter(({ type }) => type.startsWith("tool"))).toMatchObject([
      { name: "send", input: { to: "a" } },
      { output: "sent" },
    ]);
  });

  test("AgentError.is knows an error from another copy of the package", async () => {
    vi.resetModules();
    const other = await import("../src/contract/agent-error.ts");
    const error = new other.AgentError({ kind: "auth", message: "No." });
    expect([error instanceof AgentError, AgentError.is(error), AgentError.is(new Error())]).toEqual([
      false,
      true,
      false,
    ]);
  });
});

describe("cancelling", () => {
  test("leaving the loop cancels, and waits for clean-up", async () => {
    const { runtime, log } = endless();
    const run = runtime.stream({ prompt });
    for await (const event of run) if (event.type === "text-delta") break;
    expect(log.isCleanedUp).toBe(true);
    expect((await failureOf(run.response)).kind).toBe("aborted");
  });

  test("abort() reaches a run behind a pending next()", async () => {
    const run = scriptedRuntime([{ stall: true }]).stream({ prompt });
    const reading = collect(run);
    await tick();
    run.abort("enough");
    const { types, error } = await reading;
    expect(types).toEqual(["attempt-start", "attempt-end", "run-end"]);
    expect(error).toMatchObject({ kind: "aborted", cause: "enough", sideEffects: false });
  });

  test("a signal that has already fired starts nothing", async () => {
    const runtime = scriptedRuntime(["Hi."]);
    expect((await failureOf(runtime.execute({ prompt, signal: AbortSignal.abort() }))).kind).toBe("aborted");
    expect(runtime.requests).toHaveLength(0);
  });

  test("a runtime that ignores its signal is left behind after its clean-up time", async () => {
    vi.useFakeTimers();
    const failure = failureOf(scriptedRuntime(() => new Promise(() => {})).execute({ prompt, timeoutMs: 50 }));
    await vi.advanceTimersByTimeAsync(2050);
    expect(await failure).toMatchObject({ kind: "timeout", scope: "request" });
    expect(vi.getTimerCount()).toBe(0);
  });

  test("an answer that comes back after the stop is not passed off as complete", async () => {
    const runtime = scriptedRuntime(({ signal }) => sleep(1e9, signal).catch(() => "Half an ans"));
    expect((await failureOf(runtime.execute({ prompt, timeoutMs: 5 }))).kind).toBe("timeout");
  });

  test("a finished run leaves no timer and no listener on the caller's signal", async () => {
    vi.useFakeTimers();
    const { signal } = new AbortController();
    await scriptedRuntime(["Hi."]).execute({ prompt, signal, timeoutMs: 2 ** 40, idleTimeoutMs: 1000 });
    expect([vi.getTimerCount(), getEventListeners(signal, "abort").length]).toEqual([0, 0]);
  });
});

describe("pace", () => {
  test("a slow reader slows the source and does not trip the idle timer", async () => {
    vi.useFakeTimers();
    const { runtime, log } = endless();
    const reader = runtime.stream({ prompt, idleTimeoutMs: 100 })[Symbol.asyncIterator]();
    await reader.next();
    await vi.advanceTimersByTimeAsync(10_000);
    expect(log.produced).toBeLessThanOrEqual(2);
    for (let count = 0; count < 5; count++) expect((await reader.next()).value.type).toBe("text-delta");
    await Promise.all([reader.return(), vi.advanceTimersByTimeAsync(10)]);
  });

  test("silence trips the idle timer, and time in a caller's tool does not", async () => {
    vi.useFakeTimers();
    const input = { jsonSchema: {}, validate: (value) => value };
    const tools = { wait: { description: "", input, readOnly: true, execute: () => sleep(5000) } };
    const runtime = scriptedRuntime([{ toolCalls: [{ name: "wait" }], stall: true }]);
    const failure = failureOf(runtime.execute({ prompt, tools, idleTimeoutMs: 100 }));
    await vi.advanceTimersByTimeAsync(6000);
    const { kind, scope, attempts } = await failure;
    expect([kind, scope, attempts[0].durationMs]).toEqual(["timeout", "request", 5100]);
  });
});
