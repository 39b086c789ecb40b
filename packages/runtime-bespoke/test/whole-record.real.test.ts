import { failover } from "@understudy/failover";
import { claude, codex, gemini, grok } from "@understudy/runtime-bespoke";
import { genericCli } from "@understudy/runtime-cli-generic";
import { scriptedRuntime } from "@understudy/testing";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { quickAnd } from "../../../test/real/matrix.ts";
import { API_KEY, serve } from "./live.ts";

test.each(quickAnd("copilot"))("%s opens the whole record with its own file tool, even at read-only", async (id) => {
  const { home, workspace: cwd } = scratch();
  vi.stubEnv("HOME", home);
  const server = await serve(({ prompt, toolResults }) =>
    toolResults.length === 0 ? { call: { read: /\/\S+earlier-work\.txt/.exec(prompt)?.[0] } } : "Done.",
  );
  const options = { apiKey: API_KEY, baseUrl: ["codex", "grok"].includes(id) ? `${server.url}/v1` : server.url };
  const runtime = { claude, codex, gemini, grok }[id]?.(options) ?? genericCli(id, { ...options, model: "scripted" });
  // Too deep for any prompt, yet short enough for every file tool to show in full.
  const input = JSON.parse(`${'{"a":'.repeat(70)}"needle"${"}".repeat(70)}`);
  const first = scriptedRuntime([{ toolCalls: [{ name: "send", input }], error: "quota_exhausted" }]);
  await failover([first, runtime]).execute({ prompt: "Go.", cwd, permission: "read-only" });
  expect(server.requests[0]?.prompt).not.toContain("needle");
  expect(server.requests.at(-1)?.toolResults[0]).toContain("needle");
});
