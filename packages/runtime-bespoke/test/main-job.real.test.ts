import { readFileSync } from "node:fs";
import { join } from "node:path";
import { failover } from "@understudy/failover";
import { claude, codex } from "@understudy/runtime-bespoke";
import { expect, test, vi } from "vitest";
import { leftoverProcesses, scratch } from "../../../test/real/harness.ts";
import { API_KEY, serve } from "./live.ts";

test("Claude writes a file and runs out of quota, Codex finishes, and the next call goes straight to Codex", async () => {
  const { home, workspace: cwd } = scratch();
  vi.stubEnv("HOME", home);
  const retryAt = (Math.floor(Date.now() / 1000) + 7200) * 1000;
  const anthropic = await serve([
    { call: { write: join(cwd, "half-done.txt"), content: "from claude\n" } },
    { error: { kind: "usage_limit", retryAt } },
  ]);
  const openai = await serve([{ call: { shell: "echo from codex >> half-done.txt" } }, "Finished."]);
  const agent = failover([claude({ baseUrl: anthropic.url }), codex({ baseUrl: `${openai.url}/v1` })]);
  const credentials = { anthropic: { oauthToken: "dummy-subscription-token" }, openai: { apiKey: API_KEY } };

  const first = await agent.execute({ prompt: "Write the notes.", cwd, model: "claude-opus-5-6", credentials });

  expect(first).toMatchObject({ text: "Finished.", runtime: "codex", usage: { inputTokens: 300 } });
  expect(first.attempts).toMatchObject([
    { runtime: "claude", outcome: "failed", error: { kind: "quota_exhausted", retryAt, sideEffects: true } },
    { runtime: "codex", outcome: "succeeded" },
  ]);
  expect(readFileSync(join(cwd, "half-done.txt"), "utf8")).toBe("from claude\nfrom codex\n");
  const [handoff] = openai.requests;
  expect(handoff).toMatchObject({ apiKey: API_KEY, model: expect.stringMatching(/^gpt-/) });
  expect(handoff?.prompt).toContain("Write the notes.");
  expect(handoff?.prompt).toContain("half-done.txt");
  expect(JSON.stringify(handoff)).not.toMatch(/claude-opus|dummy-subscription-token/);
  expect(await leftoverProcesses(cwd)).toEqual([]);

  const second = await agent.execute({ prompt: "Anything else?", cwd, model: "claude-opus-5-6", credentials });

  expect(second.attempts.map(({ runtime, outcome }) => `${runtime} ${outcome}`)).toEqual([
    "claude skipped",
    "codex succeeded",
  ]);
  expect(anthropic.requests).toHaveLength(2);
});

test.each([
  ["rate_limited", "rate_limited"],
  ["server_error", "overloaded"],
  ["auth", "auth"],
] as const)("a chain passes a %s on Claude and on Codex without waiting out their retries", async (error, kind) => {
  const { home, workspace: cwd } = scratch();
  vi.stubEnv("HOME", home);
  const [failing, working] = [await serve([{ error }]), await serve(["Done."])];
  const agent = failover([
    claude({ apiKey: API_KEY, baseUrl: failing.url }),
    codex({ apiKey: API_KEY, baseUrl: `${failing.url}/v1` }),
    codex({ id: "spare", apiKey: API_KEY, baseUrl: `${working.url}/v1` }),
  ]);
  const { attempts } = await agent.execute({ prompt: "Go.", cwd });
  expect(attempts.map((attempt) => attempt.error?.kind ?? attempt.outcome)).toEqual([kind, kind, "succeeded"]);
  expect(await leftoverProcesses(cwd)).toEqual([]);
});
