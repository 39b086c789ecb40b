import { accountPool, meter, rotate } from "@understudy/accounts";
import { memoryStore } from "@understudy/core";
import { failover } from "@understudy/failover";
import { anthropicApi, openaiApi } from "@understudy/runtime-direct-api";
import { type ServerScript, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";
import { keyAccount } from "./support/vendor.ts";

async function serve(script: ServerScript) {
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  return server;
}

test("over HTTP, each key reaches only its own provider and endpoint, and tokens are priced", async () => {
  const anthropic = await serve([{ error: "rate_limited" }]);
  const openai = await serve([{ text: "OK", usage: { inputTokens: 100_000, outputTokens: 10_000 } }]);
  const accounts = accountPool({
    store: memoryStore(),
    tenantBudgetsUsd: { t: 1 },
    accounts: [
      { id: "plan", oauthToken: "secret-for-plan" },
      keyAccount("elsewhere", { baseUrl: openai.url }),
      keyAccount("here", { baseUrl: `${anthropic.url}/` }),
      keyAccount("any"),
      keyAccount("gpt", { provider: "openai", baseUrl: `${openai.url}/v1` }),
    ],
  });
  const members = [
    anthropicApi({ baseUrl: anthropic.url, model: "claude-haiku-4-5" }),
    openaiApi({ baseUrl: `${openai.url}/v1`, model: "gpt-4o" }),
  ];
  const agent = meter(failover(members.map((member) => rotate(member, { accounts }))), { accounts });

  expect(await agent.execute({ prompt: "hello", tenant: "t" })).toMatchObject({
    text: "OK",
    account: "gpt",
    costUsd: 0.35,
  });
  expect(anthropic.requests.map(({ apiKey }) => apiKey)).toEqual(["secret-for-here", "secret-for-any"]);
  expect(openai.requests.map(({ apiKey }) => apiKey)).toEqual(["secret-for-gpt"]);
  expect(await accounts.tenantBudget("t")).toMatchObject({ spentUsd: 0.35, unpricedUsd: 0, remainingUsd: 0.65 });
  expect(await accounts.ledger({ provider: "anthropic" })).toMatchObject([
    { failedAttempts: 1 },
    { failedAttempts: 1 },
  ]);
});

test("a tool loop stops within one model request of a tenant's budget", async () => {
  const server = await serve([
    { call: { tool: "again", input: {} }, usage: { inputTokens: 300_000, outputTokens: 0 } },
  ]);
  const accounts = accountPool({ accounts: [keyAccount("a"), keyAccount("b")], tenantBudgetsUsd: { t: 1 } });
  const again = {
    description: "Asks for more.",
    readOnly: true,
    input: { jsonSchema: { type: "object" }, validate: () => ({}) },
    execute: () => "more",
  };
  const agent = rotate(anthropicApi({ baseUrl: server.url, model: "claude-haiku-4-5" }), { accounts });
  await expect(agent.execute({ prompt: "hello", tenant: "t", tools: { again } })).rejects.toMatchObject({
    kind: "budget_exceeded",
    scope: "request",
  });
  expect(server.requests).toHaveLength(4);
  expect(await accounts.tenantBudget("t")).toMatchObject({ spentUsd: 1.2, reservedUsd: 0 });
});

test("an aborted call is settled before its run ends", async () => {
  const server = await serve([{ delayMs: Infinity }]);
  const accounts = accountPool({ accounts: [keyAccount("a", { monthlyBudgetUsd: 1 })] });
  const controller = new AbortController();
  const arrived = server.nextRequest();
  const run = rotate(anthropicApi({ baseUrl: server.url, model: "claude-haiku-4-5" }), { accounts }).execute({
    prompt: "hello",
    signal: controller.signal,
  });
  await arrived;
  expect(await accounts.budgetSummary()).toMatchObject([{ reservedUsd: 0.1 }]);
  controller.abort();
  await expect(run).rejects.toMatchObject({ kind: "aborted" });
  expect(await accounts.budgetSummary()).toMatchObject([{ reservedUsd: 0, unpricedUsd: 0.000002 }]);
});
