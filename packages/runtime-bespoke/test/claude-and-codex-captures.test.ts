import { failover } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { answerOf, capture, eventsOf, failureOf, replay } from "./replay.ts";

test.each([
  ["claude", "no-credentials", "unavailable", "account"],
  ["claude", "401", "auth", "account"],
  ["claude", "403", "auth", "account"],
  ["claude", "429", "rate_limited", "model"],
  ["claude", "usage-limit-oauth", "quota_exhausted", "account", 1798226304000],
  ["claude", "spend-limit", "quota_exhausted", "account"],
  ["claude", "billing", "billing", "account"],
  ["claude", "billing-402", "billing", "account"],
  ["claude", "500", "overloaded", "runtime"],
  ["claude", "529", "overloaded", "model"],
  ["claude", "conn-refused", "network", "runtime"],
  ["claude", "no-response", "timeout", "runtime"],
  ["claude", "unknown-model", "model_not_found", "model"],
  ["claude", "context-overflow", "context_overflow", "request"],
  ["claude", "refusal", "refused", "request"],
  ["claude", "empty-reply", "protocol", "request"],
  ["claude", "sigint", "crashed", "runtime"],
  ["codex", "no-credentials", "unavailable", "account"],
  ["codex", "401", "auth", "account"],
  ["codex", "403", "auth", "account"],
  ["codex", "429", "rate_limited", "model"],
  ["codex", "429-in-stream", "rate_limited", "model"],
  ["codex", "quota", "billing", "account"],
  ["codex", "usage-limit-days", "quota_exhausted", "account"],
  ["codex", "500", "overloaded", "runtime"],
  ["codex", "503", "overloaded", "model"],
  ["codex", "529", "overloaded", "model"],
  ["codex", "stream-cut", "network", "runtime"],
  ["codex", "conn-refused", "network", "runtime"],
  ["codex", "unknown-model", "model_not_found", "model"],
  ["codex", "context-overflow", "context_overflow", "request"],
  ["codex", "prompt-1200k-stdin", "invalid_request", "request"],
  ["codex", "empty-reply", "protocol", "request"],
] as const)("%s: %s is %s, for the %s", async (vendor, name, kind, scope, retryAt?: number) => {
  const { runtime, cwd } = replay(vendor, capture(vendor, name));
  const error = await failureOf(runtime.execute({ prompt: "Go.", cwd }));
  expect(error).toMatchObject({ kind, scope, ...(retryAt && { retryAt }) });
  expect(error.partialText).toBe(name === "refusal" ? "No." : undefined);
});

test.each([
  ["claude", "spend-limit", Date.UTC(2027, 0, 1)],
  ["codex", "usage-limit-days", new Date(2026, 11, 28, 19, 18).getTime()],
] as const)("%s: %s gives its reset time", async (vendor, name, resetsAt) => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2026, 11, 25) });
  onTestFinished(() => void vi.useRealTimers());
  const { runtime, cwd } = replay(vendor, capture(vendor, name));
  expect((await failureOf(runtime.execute({ prompt: "Go.", cwd }))).retryAt).toBe(resetsAt);
});

describe("claude", () => {
  test("counts cached tokens within the input, and reports its own cost", async () => {
    const { runtime, cwd } = replay("claude", capture("claude", "recommended"));
    expect(await runtime.execute({ prompt: "Go.", cwd })).toMatchObject({
      text: "Done.",
      model: "claude-sonnet-5-6",
      usage: { inputTokens: 300, cacheReadTokens: 80, cacheWriteTokens: 20, outputTokens: 40 },
      costUsd: 0.000858,
      toolCalls: [{ name: "mcp__demo__echo", input: { text: "hi" }, status: "completed", readOnly: false }],
    });
  });

  test("charges a resumed turn for itself alone", async () => {
    const { runtime, cwd } = replay("claude", capture("claude", "resume"));
    expect(await runtime.execute({ prompt: "Go.", cwd })).toMatchObject({
      costUsd: 0.000858,
      usage: { outputTokens: 20 },
    });
  });

  test("does not pass on its guess at an unknown model's price", async () => {
    const { stdout } = capture("claude", "resume");
    const unknown = stdout.map((line) =>
      String(line).replaceAll("claude-opus-5-6", "own").replaceAll('"list"', '"unknown"'),
    );
    const { runtime, cwd } = replay("claude", { stdout: unknown });
    expect((await runtime.execute({ prompt: "Go.", cwd })).costUsd).toBeUndefined();
  });

  test("withdraws the text of a cut stream, and keeps its usage", async () => {
    const { runtime, cwd } = replay("claude", capture("claude", "stream-cut-then-ok"));
    const run = runtime.stream({ prompt: "Go.", cwd });
    const events = (await eventsOf(run)).filter(({ type }) => type.startsWith("text"));
    expect(events.map((event) => ("text" in event ? event.text : event.type)).join("")).toBe(
      "Partial answer before text-discardFull answer.",
    );
    expect(await run.response).toMatchObject({ text: "Full answer.", usage: { inputTokens: 300 } });
  });
});

test("codex reports MCP calls, commands and patches", async () => {
  const stdout = [...capture("codex", "tool-write").stdout.slice(0, 4), ...capture("codex", "recommended").stdout];
  const { runtime, cwd } = replay("codex", {
    stdout: stdout.map((line, index) => (index < 4 ? String(line).replace("item_0", "patch") : line)),
  });
  expect(await runtime.execute({ prompt: "Go.", cwd })).toMatchObject({
    text: "Done.",
    usage: { inputTokens: 200, cacheReadTokens: 80, outputTokens: 40, reasoningTokens: 10 },
    toolCalls: [
      { name: "apply_patch", output: "add /workspace/a.txt", status: "completed" },
      { name: "mcp__demo__echo", input: { text: "hi" }, status: "completed" },
      { name: "shell", output: "key= token=\n", status: "completed" },
    ],
  });
});

describe.each(["claude", "codex"] as const)("%s", (vendor) => {
  test("an answer about errors is an answer, among a banner and unknown events", async () => {
    const text = "API Error: 429. You've hit your usage limit. Reconnecting... 1/5 (Invalid API key)";
    const stdout = ["Update available!", { type: "novelty" }, "[1]", ...answerOf(vendor, text)];
    const { runtime, cwd } = replay(vendor, { stdout, stderr: "ERROR 401 Unauthorized\n" });
    expect(await runtime.execute({ prompt: "Go.", cwd, permission: "full-access" })).toMatchObject({
      text,
      warnings: [{ code: "unknown_output" }],
    });
  });

  test("text with no closing record is a failure, whatever the exit code", async () => {
    const stdout = answerOf(vendor, "Half").slice(0, -1);
    const [clean, killed] = [
      replay(vendor, { stdout }),
      replay(vendor, { stdout, behaviour: "play(); process.kill(process.pid, 9)" }),
    ];
    expect(await failureOf(clean.runtime.execute({ prompt: "Go." }))).toMatchObject({
      kind: "protocol",
      partialText: "Half",
    });
    expect(await failureOf(killed.runtime.execute({ prompt: "Go." }))).toMatchObject({ kind: "crashed" });
  });

  test("a line past the limit is refused, and a chain moves on", async () => {
    const behaviour = `const chunk = "x".repeat(65536); for (;;) try { fs.writeSync(1, chunk) } catch {}`;
    const chain = failover([replay(vendor, { behaviour }).runtime, scriptedRuntime(["Done."])]);
    expect((await chain.execute({ prompt: "Go." })).attempts).toMatchObject([
      { error: { kind: "protocol", message: expect.stringContaining("a line of more than") } },
      { outcome: "succeeded" },
    ]);
  });
});
