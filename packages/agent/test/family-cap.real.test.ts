import { existsSync } from "node:fs";
import { join } from "node:path";
import { claude, codex } from "@understudy/runtime-bespoke";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { failureOf, scripted } from "../../runtime-openai-compat/test/servers.ts";

test.each([
  ["claude-opus-99", claude],
  ["gpt-99-astra", codex],
])("a cap stops the real CLI on %s, which no source prices", async (model, create) => {
  const { home, workspace: cwd } = scratch();
  vi.stubEnv("HOME", home);
  const usage = { inputTokens: 100, outputTokens: 10_000 };
  const working = { call: { shell: "sleep 1" }, usage };
  const server = await scripted([working, working, working, { call: { shell: "touch late" }, usage }, "Done."]);
  const runtime = create({ baseUrl: server.url, apiKey: "a-dummy-key", model });
  const run = runtime.stream({ prompt: "Work.", cwd, permission: "full-access", maxCostUsd: 0.01 });
  const codes = [];
  const error = await failureOf(
    (async () => {
      for await (const event of run) if (event.type === "warning") codes.push(event.code);
      return run.response;
    })(),
  );
  expect(error.kind).toBe("budget_exceeded");
  expect(codes).toContain("price_assumed");
  expect(error.attempts[0].assumedCostUsd).toBeGreaterThan(0.01);
  expect([error.costUsd, existsSync(join(cwd, "late"))]).toEqual([undefined, false]);
});
