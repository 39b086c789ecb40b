import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { antigravity, gemini, grok } from "@understudy/runtime-bespoke";
import { describe, expect, test, vi } from "vitest";
import { capture, failureOf, type Recording, replay, SESSION } from "./replay.ts";

const prompt = "Go.";

/** Full access needs no sandbox, which the machine may lack. */
function play(vendor: "gemini" | "grok", recording: Recording, request = {}) {
  const { runtime, cwd, starts } = replay(vendor, recording);
  return { response: runtime.execute({ prompt, cwd, permission: "full-access", ...request }), starts };
}

test.each([
  ["gemini", "http-400-bad-key", "auth", "account"],
  ["gemini", "http-429", "rate_limited", "model"],
  ["gemini", "http-quota", "quota_exhausted", "model"],
  ["gemini", "http-503", "overloaded", "model"],
  ["gemini", "http-unknown-model", "model_not_found", "model"],
  ["gemini", "stream-cut", "network", "runtime"],
  ["gemini", "stream-eof", "protocol", "request"],
  ["gemini", "empty-reply", "protocol", "request"],
  ["gemini", "sigterm", "crashed", "runtime"],
  ["grok", "http-401", "auth", "account"],
  ["grok", "key-check-401", "auth", "account"],
  ["grok", "http-403", "billing", "account"],
  ["grok", "http-429", "rate_limited", "model"],
  ["grok", "http-quota", "billing", "account"],
  ["grok", "http-503-no-retries", "overloaded", "runtime"],
  ["grok", "stream-cut-no-retries", "network", "runtime"],
  ["grok", "empty-reply", "protocol", "request"],
  ["grok", "unknown-model", "model_not_found", "model"],
  ["grok", "effort-max", "invalid_request", "request"],
] as const)("%s: %s is %s, for the %s", async (vendor, name, kind, scope) => {
  const error = await failureOf(play(vendor, capture(vendor, name)).response);
  expect(error).toMatchObject({ kind, scope, sideEffects: false });
  expect(error.partialText).toEqual(name.startsWith("stream") ? expect.stringMatching(/answer that is $/) : undefined);
});

test.each([
  ["gemini", "gemini-2.5-pro", "write_file"],
  ["grok", "grok-4.6", "write"],
] as const)(
  "%s counts cached and thinking tokens within its totals, and reports its tools",
  async (vendor, model, name) => {
    expect(await play(vendor, capture(vendor, "tool-shell-and-write")).response).toMatchObject({
      text: "Done.",
      model,
      usage: { inputTokens: 300, cacheReadTokens: 120, outputTokens: 60, reasoningTokens: 15 },
      toolCalls: [
        { input: { command: "echo hello-from-shell" }, output: expect.stringMatching(/^hello-from-shell/) },
        { name, input: { file_path: "/workspace/in-file.txt" }, status: "completed", readOnly: false },
      ],
    });
  },
);

test.each([
  [gemini, "npm install -g @google/gemini-cli"],
  [grok, "https://x.ai/cli/install.sh"],
  [antigravity, "https://antigravity.google/cli/install.sh"],
])("a missing binary is unavailable, with the way to install it %#", async (create, command) => {
  const error = await failureOf(create({ binary: "/nowhere/agent" }).execute({ prompt }));
  expect(error).toMatchObject({ kind: "unavailable", message: expect.stringContaining(command) });
});

describe("gemini", () => {
  const answer = [
    { type: "init", session_id: SESSION },
    { type: "message", role: "assistant", content: "4", delta: true },
    { type: "result", status: "success" },
  ];

  test("banner-on-stdout", async () => {
    const { text, warnings } = await play("gemini", { stdout: ["Loaded cached credentials.", ...answer] }).response;
    expect([text, warnings.map(({ code }) => code)]).toEqual(["4", ["runtime_deprecated", "unknown_output"]]);
  });

  test.each([
    ["an announced wait that outlasts it", "http-429-default-retries", 5, "rate_limited", 7000],
    ["any notice when it is zero", "http-503-default-retries", 4, "overloaded", 0],
  ])("patience ends at %s", async (_, name, lines, kind, beforeOutputMs) => {
    const stderr = `${capture("gemini", name).stderr.split("\n").slice(0, lines).join("\n")}\n`;
    const behaviour = "play(); setInterval(() => {}, 1000)";
    // The run's own limit comes first, so sitting the patience out would be a timeout.
    const request = { patience: { beforeOutputMs }, idleTimeoutMs: beforeOutputMs ? beforeOutputMs - 100 : undefined };
    expect((await failureOf(play("gemini", { stderr, behaviour }, request).response)).kind).toBe(kind);
  });

  test("refuses a prompt that it would cut short, and cools nobody", async () => {
    const { response, starts } = play("gemini", { stdout: answer }, { prompt: "é".repeat(4 * 2 ** 20 + 1) });
    expect(await failureOf(response)).toMatchObject({ kind: "invalid_request", scope: "request" });
    expect(starts()).toEqual([]);
  });

  test("links to the stored login and bills its project, but not in a run on a key", async () => {
    const behaviour = `
      const home = process.env.GEMINI_CLI_HOME + "/.gemini/";
      const isLink = fs.lstatSync(home + "oauth_creds.json", { throwIfNoEntry: false })?.isSymbolicLink();
      const { selectedType } = JSON.parse(fs.readFileSync(home + "settings.json")).security.auth;
      play(stdout.replace('"4"', JSON.stringify([isLink, selectedType, process.env.GOOGLE_CLOUD_PROJECT].join())))`;
    const { runtime, root } = replay("gemini", { stdout: answer, behaviour }, { apiKey: undefined });
    mkdirSync(join(root, ".gemini"));
    writeFileSync(join(root, ".gemini/oauth_creds.json"), "{}");
    for (const name of ["GEMINI_API_KEY", "GOOGLE_API_KEY"]) vi.stubEnv(name, undefined);
    vi.stubEnv("GOOGLE_CLOUD_PROJECT", "ours");
    expect((await runtime.execute({ prompt })).text).toBe("true,oauth-personal,ours");
    const credentials = { gemini: { apiKey: "dummy-tenant-key" } };
    expect((await runtime.execute({ prompt, credentials })).text).toBe(",gemini-api-key,");
  });
});

describe("grok", () => {
  test("names an MCP call by its tool, and reports its own cost", async () => {
    expect(await play("grok", capture("grok", "mcp")).response).toMatchObject({
      costUsd: 0.000369,
      toolCalls: [
        { name: "search_tool", readOnly: true },
        { name: "demo__echo", input: { text: "ping" }, output: expect.stringMatching(/^echo:ping/) },
      ],
    });
  });

  test("takes the provider's words out of their JSON wrapper", async () => {
    const { message } = await failureOf(play("grok", capture("grok", "http-403")).response);
    expect(message).toMatch(/^Grok Build: API error \(status 403 Forbidden\): .* credits yet\.\n/);
  });

  test("fails a turn that a refused tool ended with exit code 0, and names the tool", async () => {
    const { response, starts } = play("grok", capture("grok", "perm-default"));
    expect(await failureOf(response)).toMatchObject({ kind: "protocol", message: expect.stringContaining("of write") });
    expect(starts()).toHaveLength(1);
  });

  test.each([
    ["stderr explains it", { stderr: "Error: Not signed in.\n" }, "auth"],
    ["it exited with an error", { exitCode: 1 }, "crashed"],
    ["it has called a tool", { stdout: [{ type: "tool_call", toolCallId: "1" }, { type: "end" }] }, "protocol"],
  ])("does not start again under a terminal when %s", async (_, recording, kind) => {
    const { response, starts } = play("grok", recording);
    expect([(await failureOf(response)).kind, starts().length]).toEqual([kind, 1]);
  });

  test.each([
    [0, "0"],
    [3000, "2"],
    [30_000, "4"],
    [3_600_000, "15"],
  ])("fits its silent retries into a patience of %i ms", async (beforeOutputMs, attempts) => {
    const patience = { beforeOutputMs, afterOutputMs: 3_600_000 };
    const { response, starts } = play("grok", capture("grok", "http-503-no-retries"), { patience });
    await failureOf(response);
    expect(starts()[0]?.env).toMatchObject({ GROK_MAX_RETRIES: attempts, GROK_TURN_TRANSIENT_RETRY: "0" });
  });
});
