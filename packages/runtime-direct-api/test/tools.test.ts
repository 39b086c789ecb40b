import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { defineTool } from "@understudy/core";
import { failover } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { httpServer, isRunning, STDIO_SERVER, TOKEN } from "../../mcp/test/servers.ts";
import { eventsOf, FORMATS, failureOf, joined, read, staged } from "./formats.ts";

const prompt = "Hi";
const reading = (path: unknown) => ({ name: "read", input: { path } });
const saving = { call: { name: "save" } };
const saver = () => ({ description: "Saves.", input: z.object({}), execute: vi.fn(() => ({ saved: true })) });

describe.each(FORMATS)("%s", (format) => {
  it("calls a function and MCP servers over stdio and HTTP, at read-only", async () => {
    const call = [
      reading("a"),
      { name: "mcp__local__echo", input: { text: "one" } },
      { name: "mcp__remote__echo", input: { text: "two" } },
      { name: "mcp__local__variable", input: { name: "DEMO_TOKEN" } },
      { name: "mcp__local__pid" },
    ];
    const { runtime, requests } = await staged(format, [{ call }, "Done"]);
    const mcpServers = { local: STDIO_SERVER, remote: (await httpServer()).server };
    const response = await runtime.execute({ prompt, permission: "read-only", tools: { read }, mcpServers });

    expect(requests[0]?.tools).toEqual(expect.arrayContaining(call.map(({ name }) => name)));
    expect(requests[1]?.toolResults.slice(0, 3)).toEqual(["contents of a", "echo one", "echo two"]);
    expect(response.toolCalls.map(({ readOnly }) => readOnly)).toEqual([true, false, false, false, false]);
    expect(response).toMatchObject({ text: "Done", usage: { inputTokens: 200, outputTokens: 40 } });
    expect(response.toolCalls[3]?.output).toBe("[redacted]");
    expect(JSON.stringify(response)).not.toContain(TOKEN);
    expect(isRunning(Number(response.toolCalls[4]?.output))).toBe(false);
  });

  it("asks before a function or an MCP tool that may change something, and tells the model of a denial", async () => {
    const echo = (text: string) => ({ name: "mcp__local__echo", input: { text } });
    const { runtime, requests } = await staged(format, [
      { call: [reading("a"), saving.call, echo("no"), echo("yes")] },
      "Done",
    ]);
    const save = saver();
    const approve = vi.fn(({ input }) => input.text === "yes" || "Not today.");
    const { toolCalls } = await runtime.execute({
      prompt,
      tools: { read, save },
      mcpServers: { local: STDIO_SERVER },
      approve,
    });
    expect(requests[1]?.toolResults).toEqual(
      ["contents of a", "Not today.", "Not today.", "echo yes"].map((text) => expect.stringContaining(text)),
    );
    expect(approve.mock.calls.map(([{ id }]) => id).toSorted()).toEqual(
      toolCalls
        .slice(1)
        .map(({ id }) => id)
        .toSorted(),
    );
    expect([save.execute.mock.calls, toolCalls.map(({ denied }) => denied)]).toEqual([
      [],
      [undefined, true, true, undefined],
    ]);
  });

  it("gives the model the user's steering at its next step", async () => {
    const { runtime, requests } = await staged(format, [saving, "Done"]);
    const steering = new PassThrough({ objectMode: true });
    const save = { ...saver(), execute: () => delay(5, steering.write("Use staging.")) };
    const { warnings } = await runtime.execute({ prompt, tools: { save }, steering });
    expect([requests.length, requests[1]?.prompt, warnings]).toEqual([2, "Use staging.", []]);
  });

  it("runs calls at once, and answers them in the order asked", async () => {
    let finishFirst = (_output: string): void => {};
    const execute = ({ path }: { path: string }) =>
      new Promise((resolve) => {
        if (path === "first") finishFirst = resolve;
        else {
          resolve("second");
          setImmediate(finishFirst, "first");
        }
      });
    const { runtime, requests } = await staged(format, [{ call: [reading("first"), reading("second")] }, "Done"]);
    const events = await eventsOf(runtime.stream({ prompt, tools: { read: { ...read, execute } } }));
    expect(events.flatMap((event) => (event.type === "tool-result" ? event.output : []))).toEqual(["second", "first"]);
    expect(requests[1]?.toolResults).toEqual(["first", "second"]);
  });

  it("tells the model of a throw, bad arguments and an unknown tool", async () => {
    const save = { ...saver(), execute: () => Promise.reject(new Error("The disk is full.")) };
    const { runtime, requests } = await staged(format, [{ call: [saving.call, reading(1), { name: "nil" }] }, "Done"]);
    const { toolCalls } = await runtime.execute({ prompt, tools: { read, save } });
    expect(toolCalls.map(({ status }) => status)).toEqual(["failed", "failed", "failed"]);
    expect(requests[1]?.toolResults).toEqual(
      [/The disk is full/, /Invalid arguments for read: path/, /no tool named nil/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect(JSON.stringify(requests[1]?.body)).toMatch(/"is_error":true|"error":"The disk|"Error: The disk/);
  });

  it("stops after maxToolRounds", async () => {
    const save = saver();
    const { runtime } = await staged(format, [saving], { maxToolRounds: 3 });
    const error = await failureOf(runtime.execute({ prompt, tools: { save } }));
    expect(error).toMatchObject({ kind: "budget_exceeded", sideEffects: true, usage: { inputTokens: 400 } });
    expect(save.execute).toHaveBeenCalledTimes(3);
  });

  it("gives a typed output after its tools", async () => {
    const { runtime, requests } = await staged(format, [{ call: reading("a") }, '{"count":1}']);
    const { output } = await runtime.execute({ prompt, tools: { read }, output: z.object({ count: z.number() }) });
    expect(output).toEqual({ count: 1 });
    expect(JSON.stringify(requests[1]?.body)).toContain("count");
  });
});

describe("the loop", () => {
  it("stops at 100 rounds by default", async () => {
    const { runtime, requests } = await staged("chat", [saving]);
    expect((await failureOf(runtime.execute({ prompt, tools: { save: saver() } }))).message).toContain("100 rounds");
    expect(requests).toHaveLength(101);
  });

  it("counts a call as a side effect unless its tool is readOnly", async () => {
    for (const readOnly of [true, false]) {
      const { runtime } = await staged("chat", [saving, { error: "billing" }]);
      const error = await failureOf(runtime.execute({ prompt, tools: { save: { ...saver(), readOnly } } }));
      expect(error).toMatchObject({ kind: "billing", sideEffects: !readOnly });
    }
  });

  it("asks again after a blip, without running a tool twice", async () => {
    const save = saver();
    const { runtime } = await staged("anthropic", [saving, { text: "Half", error: "overloaded" }, "Done"]);
    const run = runtime.stream({ prompt, tools: { save } });
    const events = await eventsOf(run);
    expect(await run.response).toMatchObject({ text: "Done", warnings: [{ code: "request_retried" }] });
    expect(joined(events.slice(events.findIndex(({ type }) => type === "text-discard")), "text-delta")).toBe("Done");
    expect(save.execute).toHaveBeenCalledOnce();
  });

  it("does not wait for a reset that is beyond its patience", async () => {
    const limited = { error: { kind: "rate_limited", retryAfterMs: 600_000 } } as const;
    const { runtime, requests } = await staged("anthropic", [saving, limited]);
    const error = await failureOf(runtime.execute({ prompt, tools: { save: saver() } }));
    expect(error.retryAt).toBeGreaterThan(Date.now() + 500_000);
    expect(requests).toHaveLength(2);
  });

  it("retries before any output only when patience asks for it", async () => {
    const { runtime } = await staged("chat", [{ error: "overloaded" }, { error: "overloaded" }, "OK"]);
    expect((await failureOf(runtime.execute({ prompt }))).kind).toBe("overloaded");
    expect((await runtime.execute({ prompt, patience: { beforeOutputMs: 30_000 } })).text).toBe("OK");
  });

  it("hands the next vendor a record of the calls, and no signature", async () => {
    const first = await staged("anthropic", [{ ...saving, reasoning: "Hmm" }, { error: "billing" }]);
    const second = await staged("gemini", ["Done"]);
    await failover([first.runtime, second.runtime]).execute({ prompt, tools: { save: saver() } });
    expect(JSON.stringify(first.requests[1]?.body)).toContain("signature");
    expect(JSON.stringify(second.requests[0]?.body)).not.toMatch(/signature/i);
    expect(second.requests[0]?.prompt).toContain('[completed] "save"');
  });

  it("runs no tool once the cost cap is spent", async () => {
    const save = saver();
    const { runtime } = await staged("chat", [{ ...saving, usage: { inputTokens: 1e6 } }]);
    const error = await failureOf(runtime.execute({ prompt, tools: { save }, maxCostUsd: 0.01 }));
    expect(error.kind).toBe("budget_exceeded");
    expect(save.execute).not.toHaveBeenCalled();
  });

  it("ends on abort, even when a tool ignores its signal", async () => {
    let given: AbortSignal | undefined;
    const save = defineTool({
      ...saver(),
      execute(_input, { signal }) {
        given = signal;
        run.abort();
        return new Promise(() => {});
      },
    });
    const run = (await staged("chat", [saving])).runtime.stream({ prompt, tools: { save } });
    expect(await failureOf(run.response)).toMatchObject({ kind: "aborted", sideEffects: true });
    expect(given?.aborted).toBe(true);
  });

  it("prints no leak warning when many calls listen to their signal, or many runs share one", async () => {
    const onWarning = vi.fn();
    process.on("warning", onWarning);
    onTestFinished(() => void process.off("warning", onWarning));
    const save = defineTool({ ...saver(), execute: (_input, { signal }) => delay(10, "Saved", { signal }) });
    const call = Array(20).fill(saving.call);
    const { runtime } = await staged("chat", ({ toolResults }) => (toolResults.length > 0 ? "Done" : { call }));
    const { signal } = new AbortController();
    await Promise.all(call.map(() => runtime.execute({ prompt, tools: { save }, signal })));
    expect(onWarning.mock.calls).toEqual([]);
  });

  it("reports an MCP server that cannot start, asks no model, and cools nothing", async () => {
    const { runtime, requests } = await staged("chat", ["OK"]);
    const chain = failover([runtime, scriptedRuntime([{ error: "billing" }])]);
    const mcpServers = { broken: { command: process.execPath, args: ["-e", "process.exit(3)"] } };
    const { attempts } = await failureOf(chain.execute({ prompt, mcpServers }));
    expect(attempts[0]?.error?.message).toContain('MCP server "broken" could not start');
    expect(requests).toEqual([]);
    expect((await chain.execute({ prompt })).text).toBe("OK");
  });

  it("refuses a function that has the name of an MCP server's tool", async () => {
    const { runtime } = await staged("chat", ["OK"]);
    const mcpServers = { remote: (await httpServer()).server };
    const error = await failureOf(runtime.execute({ prompt, mcpServers, tools: { mcp__remote__echo: read } }));
    expect(error).toMatchObject({ kind: "invalid_request", message: expect.stringContaining("mcp__remote__echo") });
  });
});
