import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { failover } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerOf, capture, failureOf, replay, SESSION } from "./replay.ts";

const failed = (result: string, more = {}) => ({ type: "result", subtype: "success", is_error: true, result, ...more });
const turnFailed = (message: string) => ({ stdout: [{ type: "turn.failed", error: { message } }], exitCode: 1 });
const prompt = "Go.";

function loginFolder(path: string, file: string) {
  mkdirSync(path);
  writeFileSync(join(path, file), "{}");
  return { configDir: path };
}

test("error-result-with-success-subtype", async () => {
  const text =
    "Your organization has disabled Claude subscription access for Claude Code · Use an Anthropic API key instead";
  const message = { model: "<synthetic>", content: [{ type: "text", text }] };
  const { runtime } = replay("claude", {
    stdout: [
      { type: "assistant", message, error: "oauth_org_not_allowed", is_api_error_message: true },
      failed(text, { terminal_reason: "api_error", api_error_status: 403 }),
    ],
  });
  expect(await failureOf(runtime.execute({ prompt }))).toMatchObject({ kind: "auth", partialText: undefined });
});

test("recovered-error-event-treated-as-fatal", async () => {
  const retry = (count: number) => ({
    type: "error",
    message: `Reconnecting... ${count}/5 (timeout waiting for child process to exit)`,
  });
  const { runtime } = replay("codex", { stdout: answerOf("codex", "OK").toSpliced(2, 0, retry(2), retry(3)) });
  expect((await runtime.execute({ prompt })).text).toBe("OK");
});

test("limit-with-zoned-clock-reset", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-07-27T01:00:00Z") });
  onTestFinished(() => void vi.useRealTimers());
  const stdout = [failed("You've hit your session limit · resets 10:20pm (America/Denver)")];
  const error = await failureOf(replay("claude", { stdout, exitCode: 1 }).runtime.execute({ prompt }));
  expect(error).toMatchObject({ kind: "quota_exhausted", retryAt: Date.parse("2026-07-27T04:20:00Z") });
});

test("stdin-left-open", async () => {
  const { runtime } = replay("codex", {
    stdout: answerOf("codex", "pong"),
    stderr: "Reading additional input from stdin...\n",
  });
  expect((await runtime.execute({ prompt })).text).toBe("pong");
});

test("process-stays-after-result", async () => {
  const { runtime } = replay("claude", {
    stdout: answerOf("claude", "Done."),
    behaviour: "play(); setInterval(() => {}, 1000)",
  });
  expect((await runtime.execute({ prompt })).text).toBe("Done.");
});

test("timeout-leaves-orphan", async () => {
  const child = `trap '' TERM; while :; do echo x >> growing; sleep 0.1; done`;
  const { runtime, cwd } = replay("codex", {
    behaviour: `require("node:child_process").spawn("/bin/sh", ["-c", ${JSON.stringify(child)}], { stdio: "inherit" })`,
  });
  const size = () => readFileSync(join(cwd, "growing")).length;
  let sizeAtFallback = 0;
  const fallback = scriptedRuntime(
    () => {
      sizeAtFallback = size();
      return "Done.";
    },
    { supports: { files: true } },
  );
  const { attempts } = await failover([runtime, fallback]).execute({ prompt, cwd, idleTimeoutMs: 3000 });
  await delay(400);
  expect(attempts[0]?.error?.kind).toBe("timeout");
  expect(sizeAtFallback).toBeGreaterThan(0);
  expect(size()).toBe(sizeAtFallback);
});

test.each([
  ["prompt-too-big-for-argv", "x".repeat(150_000)],
  ["prompt-parsed-as-option", "---\ntitle: demo\n---\nSay OK"],
  ["windows-shim-cuts-prompt", "# Task\nSay OK"],
])("%s", async (_, text) => {
  const { runtime, starts } = replay("claude", { stdout: answerOf("claude", "OK") });
  expect((await runtime.execute({ prompt: text })).text).toBe("OK");
  expect(JSON.parse(starts()[0]?.input ?? "").message.content).toBe(text);
  expect(starts()[0]?.args.join(" ")).not.toContain(text.slice(-6));
});

test("utf8-split-across-chunks", async () => {
  const text = "한글 日本語 € 😀";
  const behaviour = `const bytes = [...Buffer.from(stdout)];
    const timer = setInterval(() => bytes.length ? fs.writeSync(1, Buffer.of(bytes.shift())) : clearInterval(timer), 1);`;
  expect(
    (await replay("claude", { stdout: answerOf("claude", text), behaviour }).runtime.execute({ prompt })).text,
  ).toBe(text);
});

test("huge-single-line", async () => {
  const huge = {
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: "toolu_1", content: "x".repeat(2e6) }] },
  };
  const { runtime } = replay("claude", { stdout: [huge, ...answerOf("claude", "Done.")] });
  expect((await runtime.execute({ prompt })).text).toBe("Done.");
});

test("cumulative-usage-counted-again", async () => {
  const lines = (input_tokens: number, cached_input_tokens: number, output_tokens: number) =>
    JSON.stringify(
      answerOf("codex", "Done.", { input_tokens, cached_input_tokens, output_tokens })
        .map((line) => JSON.stringify(line))
        .join("\n"),
    );
  const behaviour = `play(args.includes("resume") ? ${lines(5000, 4000, 300)} : ${lines(2000, 1500, 100)})`;
  const { runtime, cwd } = replay("codex", { behaviour });
  const { session } = await runtime.execute({ prompt, cwd });
  const { usage } = await runtime.execute({ prompt, cwd, session });
  expect(usage).toEqual({ inputTokens: 3000, cacheReadTokens: 2500, outputTokens: 200 });
});

test("nested-session-variable", async () => {
  const behaviour = "if (process.env.CLAUDECODE) process.exit(1); play()";
  const { runtime } = replay("claude", { stdout: answerOf("claude", "OK"), behaviour });
  vi.stubEnv("CLAUDECODE", "1");
  expect((await runtime.execute({ prompt })).text).toBe("OK");
});

test("api-key-overrides-subscription", async () => {
  const behaviour = `play(stdout.replaceAll("ANSWER", process.env.ANTHROPIC_API_KEY ? "api-key" : "subscription"))`;
  const { runtime, root } = replay(
    "claude",
    { stdout: answerOf("claude", "ANSWER"), behaviour },
    { apiKey: undefined },
  );
  vi.stubEnv("ANTHROPIC_API_KEY", "test-key");
  expect((await runtime.execute({ prompt })).text).toBe("api-key");
  for (const anthropic of [{ oauthToken: "dummy-token" }, loginFolder(join(root, "account"), ".credentials.json")]) {
    expect((await runtime.execute({ prompt, credentials: { anthropic } })).text).toBe("subscription");
  }
});

test("resume-on-another-account", async () => {
  const { runtime, root, cwd, starts } = replay("claude", { stdout: answerOf("claude", "OK") });
  const on = (name: string) => ({ anthropic: loginFolder(join(root, name), ".credentials.json") });
  const first = on("a");
  const { session } = await runtime.execute({ prompt, cwd, credentials: first });
  await runtime.execute({ prompt, cwd, session, credentials: first });
  const { warnings } = await runtime.execute({ prompt, cwd, session, credentials: on("b") });
  expect(starts().map(({ args }) => args.includes(SESSION))).toEqual([false, true, false]);
  expect(warnings).toContainEqual(expect.objectContaining({ code: "session_not_resumed" }));
});

test("single-use-refresh-token-race", async () => {
  const message =
    "Your access token could not be refreshed because your refresh token was already used. Please log out and sign in again.";
  const { runtime, root, starts } = replay("codex", turnFailed(message));
  const openai = loginFolder(join(root, "account"), "auth.json");
  expect((await failureOf(runtime.execute({ prompt, credentials: { openai } }))).kind).toBe("auth");
  expect(starts()[0]?.env.CODEX_HOME).toBe(openai.configDir);
});

test("foreign-model-sent-to-fallback", async () => {
  const primary = replay("claude", capture("claude", "429"));
  const fallback = replay("codex", { stdout: answerOf("codex", "OK") });
  expect((await failover([primary.runtime, fallback.runtime]).execute({ prompt, model: "claude-opus" })).text).toBe(
    "OK",
  );
  expect(primary.starts()[0]?.args).toContain("claude-opus");
  expect(fallback.starts()[0]?.args).not.toContain("claude-opus");

  const rejecting = replay(
    "codex",
    turnFailed("The 'claude-opus' model is not supported when using Codex with a ChatGPT account."),
  );
  expect((await failureOf(rejecting.runtime.execute({ prompt }))).kind).toBe("model_not_found");
});
