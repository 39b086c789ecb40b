import { failover } from "@understudy/failover";
import { claude, codex, gemini, grok } from "@understudy/runtime-bespoke";
import { genericCli } from "@understudy/runtime-cli-generic";
import { scriptedRuntime, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "./harness.ts";
import { quickAnd } from "./matrix.ts";

const HOUR = 3_600_000;
const BESPOKE = { claude, codex, gemini, grok };

/** What a chain makes of a pinned CLI whose endpoint always answers so. A ready backup leaves it no patience. */
async function inChain(id: string, raw: object, prompt = "Say OK.", relay = undefined) {
  const { home, workspace } = scratch();
  vi.stubEnv("HOME", home);
  const server = await scriptedServer([{ raw }]);
  onTestFinished(() => server.close());
  const baseUrl = id === "codex" || id === "grok" ? `${server.url}/v1` : server.url;
  const options = { apiKey: "dummy-key-for-tests", baseUrl, relay };
  const runtime = BESPOKE[id]?.(options) ?? genericCli(id, { ...options, model: "scripted", configDir: home });
  const chain = failover([runtime, scriptedRuntime(["OK"], { id: "backup" })]);
  const { attempts } = await chain.execute({ prompt, cwd: workspace, permission: "full-access" });
  return { error: attempts[0].error, state: (await chain.health())[0].state };
}

const reply = (status: number, error: object, headers = {}) => ({ status, headers, body: { type: "error", error } });
const invalid = (message: string) => reply(400, { type: "invalid_request_error", message });
const failedStream = (code: string) => ({
  headers: { "content-type": "text/event-stream" },
  body: `event: response.failed\ndata: ${JSON.stringify({ type: "response.failed", response: { id: "r", error: { code, message: "" } } })}\n\n`,
});

test.for(quickAnd("qwen"))("%s: a firewall's page blocks no key", async (id) => {
  const body = "<!DOCTYPE html><html><head><title>Access denied</title></head><body>Rule 7</body></html>";
  const { error, state } = await inChain(id, { status: 403, headers: { "content-type": "text/html" }, body });
  expect(state, error.message).not.toBe("blocked");
  // Claude Code is not relayed and does not pass the page on, so all that is known is a 403.
  const expected = id === "claude" ? { kind: "auth", evidence: "weak" } : { kind: "network", scope: "request" };
  expect(error, error.message).toMatchObject(expected);
});

test.for(["claude", "codex", "opencode"])("%s: an error that quotes the prompt cools nothing", async (id) => {
  const { error, state } = await inChain(id, invalid("Cannot parse 'out of credits'"), "Am I out of credits?");
  expect([error.scope, state], error.message).toEqual(["request", "healthy"]);
});

test.for([
  ["copilot", reply(402, { code: "quota_exceeded", message: "Nothing left" }), "quota_exhausted account"],
  ["claude", invalid("This organization has been disabled."), "auth account"],
  ["claude", reply(403, { type: "permission_error", message: "Weekly usage limit spent" }), "quota_exhausted account"],
  ["opencode", invalid("prompt token count of 9000 exceeds the limit of 8000"), "context_overflow request"],
  ["opencode", invalid("Words that nobody has seen before"), "invalid_request request"],
  ["codex", reply(429, { type: "usage_not_included" }), "billing account"],
  ["codex", failedStream("cyber_policy"), "refused request"],
  ["codex", failedStream("bio_policy"), "refused request"],
  [
    "gemini",
    reply(429, { code: 429, status: "RESOURCE_EXHAUSTED", message: "It has exceeded its monthly spending cap." }),
    "quota_exhausted account",
  ],
] as const)("%s on %j is %s", async ([id, raw, expected]) => {
  const { error } = await inChain(id, raw);
  expect(`${error.kind} ${error.scope}`, error.message).toBe(expected);
});

test.for([
  ["workspace_owner_credits_depleted", "billing"],
  ["workspace_member_usage_limit_reached", "quota_exhausted"],
])("codex: %s is the account's", async ([reached, kind]) => {
  const raw = reply(429, { type: "usage_limit_reached" }, { "x-codex-rate-limit-reached-type": reached });
  // Only a login gets this header, and a login is not relayed.
  const { error } = await inChain("codex", raw, undefined, false);
  expect(error, error.message).toMatchObject({ kind, scope: "account", message: expect.stringContaining("workspace") });
});

test("claude: a quota in Chinese resets by Beijing's clock", async () => {
  const resetAt = Math.round(Date.now() / 1000) * 1000 + 3 * HOUR;
  const clock = new Date(resetAt + 8 * HOUR).toISOString().slice(0, 19).replace("T", " ");
  const message = `本周的使用上限已到，将在 ${clock} 重置。`;
  const { error } = await inChain(
    "claude",
    reply(429, { type: "rate_limit_error", message }, { "retry-after": "10800" }),
  );
  expect(error, error.message).toMatchObject({ kind: "quota_exhausted", retryAt: resetAt });
});
