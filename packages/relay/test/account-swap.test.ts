import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { accountPool, rotate } from "@understudy/accounts";
import { failover } from "@understudy/failover";
import { genericCli } from "@understudy/runtime-cli-generic";
import { scriptedRuntime, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";
import { limitHeaders } from "../../../test/limit-headers.ts";

/** Asks `WIDTH` requests at a time until the model says "Done.", and names its process in each. */
const CLI = `
  const ask = async () => {
    const body = JSON.stringify({ model: process.env.MODEL ?? "m", messages: [{ role: "user", content: String(process.pid) }] });
    const response = await fetch(process.env.URL + "/chat/completions", { method: "POST", body, headers: { authorization: "Bearer " + process.env.KEY } });
    if (!response.ok) process.exit(1);
    return (await response.json()).choices[0].message.content;
  };
  while ((await Promise.all(Array.from({ length: process.env.WIDTH ?? 1 }, ask)))[0] !== "Done.");
  console.log("Done.");`;
const LIMITED = { error: { kind: "rate_limited", retryAfterMs: 600_000 } };
/** Each costs a dollar. */
const [MORE, DONE] = ["More.", "Done."].map((text) => ({ text, usage: { inputTokens: 1e6, outputTokens: 0 } }));

async function rig(script, { accounts = [{ id: "a" }, { id: "b" }], pool, chain, options } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "swap-test-"));
  const server = await scriptedServer(script);
  onTestFinished(() => server.close().then(() => rmSync(cwd, { recursive: true })));
  writeFileSync(join(cwd, "cli.mjs"), CLI);
  const entry = {
    id: "toy",
    provider: "openai",
    binary: process.execPath,
    args: ["cli.mjs"],
    features: { baseUrl: true },
    auth: { keyVariable: "KEY", baseUrlVariable: "URL", tokenVariable: "TOKEN" },
  };
  const prices = { m: { input: 1, output: 1 } };
  const runtime = genericCli(entry, { relay: true, baseUrl: server.url, model: "m", prices, ...options });
  const members = accounts.map((one) => ({
    provider: "openai",
    ...(!one.oauthToken && { apiKey: `key-${one.id}` }),
    ...one,
  }));
  const owner = accountPool({ accounts: members, ...pool });
  const agent = rotate(runtime, { accounts: owner, ...chain });
  return {
    agent,
    runtime,
    cwd,
    run: (request, on = agent) =>
      on.execute({ prompt: "Go.", cwd, permission: "full-access", ...request }).catch((error) => error),
    keys: () => server.requests.map(({ apiKey }) => apiKey.slice(4)).join(""),
    processes: () => new Set(server.requests.map(({ prompt }) => prompt)).size,
    ledger: async () => Object.fromEntries((await owner.ledger()).map(({ account, costUsd }) => [account, costUsd])),
  };
}

const story = ({ attempts }) =>
  attempts.map(({ account, outcome, error }) => `${account} ${outcome} ${error?.kind ?? ""}`.trim());
const THREE = [{ id: "a" }, { id: "b" }, { id: "c" }];

test("each account gets its own attempt, spend and cooldown, and the process goes on", async () => {
  const { run, agent, keys, processes, ledger } = await rig([MORE, LIMITED, { error: "auth" }, MORE, DONE], {
    accounts: THREE,
  });
  const response = await run({}, failover([agent, scriptedRuntime(["Unused."])]));
  expect(story(response)).toEqual(["a failed rate_limited", "b failed auth", "c succeeded"]);
  expect(response).toMatchObject({ text: "Done.", account: "c", costUsd: 3, usage: { inputTokens: 3e6 } });
  expect([keys(), processes(), await ledger()]).toEqual(["aabcc", 1, { a: 1, b: 0, c: 2 }]);
});

test("an account that is cooling is passed over, and the last one's failure ends the run", async () => {
  const accounts = [{ id: "a" }, { id: "b", expiresAt: 1 }, { id: "c" }];
  const { run, agent, keys } = await rig([LIMITED], { accounts });
  const error = await run();
  expect(story(error)).toEqual(["a failed rate_limited", "b skipped unavailable", "c failed rate_limited"]);
  expect(keys()).toBe("ac");
  expect((await agent.health()).filter(({ retryAt }) => retryAt > Date.now()).map(({ account }) => account)).toEqual([
    "a",
    "c",
  ]);
});

test("when no account is admitted after all, the first is still counted once", async () => {
  const { run, ledger } = await rig([MORE, LIMITED], { accounts: [{ id: "a" }, { id: "b", expiresAt: 1 }] });
  expect(story(await run())).toEqual(["a failed rate_limited", "b skipped unavailable"]);
  expect(await ledger()).toEqual({ a: 1 });
});

test("an account's budget hands over before the next request, and the run's cap spans both", async () => {
  const accounts = [{ id: "a", monthlyBudgetUsd: 2 }, { id: "b" }, { id: "c" }];
  const { run, keys, processes, ledger } = await rig([MORE], { accounts });
  expect(await run({ maxCostUsd: 5 })).toMatchObject({ kind: "budget_exceeded", costUsd: 5 });
  expect([keys(), processes(), await ledger()]).toEqual(["aabbb", 1, { a: 2, b: 3 }]);
});

test("an answer that goes past the cap is kept", async () => {
  const { run } = await rig([DONE]);
  expect(await run({ maxCostUsd: 0.5 })).toMatchObject({
    text: "Done.",
    warnings: expect.arrayContaining([expect.objectContaining({ code: "cost_cap_exceeded" })]),
  });
});

test("requests that are turned down together change the account once", async () => {
  const script = ({ apiKey }) => (apiKey === "key-a" ? LIMITED : DONE);
  const { run, ledger } = await rig(script, { accounts: THREE, options: { env: { WIDTH: "4" } } });
  expect(story(await run())).toEqual(["a failed rate_limited", "b succeeded"]);
  expect(await ledger()).toEqual({ a: 0, b: 4 });
});

test("a vendor that rejects the carried-over state gets a fresh start on the same account", async () => {
  const error = {
    message: "The encrypted content could not be verified.",
    code: "invalid_encrypted_content",
    type: "invalid_request_error",
  };
  const { run, keys, processes } = await rig([MORE, LIMITED, { raw: { status: 400, body: { error } } }, DONE]);
  expect(story(await run())).toEqual(["a failed rate_limited", "b failed invalid_request", "b succeeded"]);
  expect([keys(), processes()]).toEqual(["aabb", 2]);
});

test("a rejected answer goes back to the account that gave it", async () => {
  let asked = 0;
  const { run } = await rig([LIMITED, DONE], { chain: { accept: () => asked++ > 0, acceptRetries: 1 } });
  expect(story(await run())).toEqual(["a failed rate_limited", "b failed invalid_output", "b succeeded"]);
});

test("a vendor's outage changes no account", async () => {
  const { run, keys } = await rig([{ error: "overloaded" }]);
  expect(story(await run())).toEqual(["a failed overloaded", "b skipped overloaded"]);
  expect(keys()).toBe("a");
});

test("a subscription is not relayed: it warns and goes direct", async () => {
  const { run, runtime } = await rig([DONE]);
  const credentials = { openai: { oauthToken: "a-subscription-token" } };
  const { warnings } = await run({ credentials }, runtime);
  expect(warnings.map(({ code }) => code)).toContain("relay_bypassed");
});

test("a reply that is under way when the account changes is charged to the account that was asked", async () => {
  const script = ({ apiKey }, index) => (apiKey === "key-b" ? DONE : index === 0 ? { ...DONE, delayMs: 300 } : LIMITED);
  const { run, ledger } = await rig(script, { options: { env: { WIDTH: "2" } } });
  expect([(await run()).chargedUsd, await ledger()]).toEqual([2, { a: 1, b: 1 }]);
});

test("replies with no usage spend a budget as estimates, and the next account carries on", async () => {
  const silent = { raw: { body: { choices: [{ message: { content: "More." }, finish_reason: "stop" }] } } };
  // A request is about 16 tokens.
  const { run, keys } = await rig(
    ({ apiKey }) => (apiKey === "key-a" ? silent : { text: "Done.", usage: { inputTokens: 0, outputTokens: 0 } }),
    {
      accounts: [{ id: "a", monthlyBudgetUsd: 40 }, { id: "b" }],
      options: { prices: { m: { input: 1e6, output: 0 } } },
    },
  );
  const { chargedUsd, estimatedUsd } = await run();
  expect([keys(), chargedUsd]).toEqual(["aaab", estimatedUsd]);
});

const LAST_ONE = { ...MORE, headers: limitHeaders("openai", 0) };

test("a key that is announced as spent is changed before the vendor refuses it", async () => {
  const { run, keys, processes } = await rig([MORE, LAST_ONE, MORE, DONE]);
  expect(story(await run())).toEqual(["a failed quota_exhausted", "b succeeded"]);
  expect([keys(), processes()]).toEqual(["aabb", 1]);
});

test("the last account goes on although it is announced as spent", async () => {
  const { run, keys } = await rig([LAST_ONE, LAST_ONE, MORE, DONE]);
  expect(story(await run())).toEqual(["a failed quota_exhausted", "b succeeded"]);
  expect(keys()).toBe("abbb");
});

test.each([
  ["gpt-5", "gpt-5-mini", "aa"],
  ["openai/gpt-5", "gpt-5", "ab"],
  ["opusplan[1m]", "claude-sonnet-5-6", "ab"],
])("a turn on %s whose CLI hears that %s is spent uses the keys %s", async (model, asked, used) => {
  const { run, keys } = await rig([LAST_ONE, DONE], { options: { model, env: { MODEL: asked } } });
  expect([(await run()).text, keys()]).toEqual(["Done.", used]);
});
