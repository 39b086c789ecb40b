import { accountPool, rotate } from "@understudy/accounts";
import { claude } from "@understudy/runtime-bespoke";
import { scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { keyAccount } from "./support/vendor.ts";

test("api-key-overrides-subscription: the real CLI sends only the selected account's credential", async () => {
  const { home, workspace } = scratch();
  vi.stubEnv("HOME", home);
  vi.stubEnv("ANTHROPIC_API_KEY", "secret-for-host");
  const server = await scriptedServer(({ apiKey }) => (apiKey === "secret-for-plan" ? { error: "usage_limit" } : "OK"));
  onTestFinished(() => server.close());
  const accounts = accountPool({
    accounts: [keyAccount("key", { monthlyBudgetUsd: 5 }), { id: "plan", oauthToken: "secret-for-plan" }],
  });
  const agent = rotate(claude({ baseUrl: server.url, model: "claude-haiku-4-5" }), { accounts });

  const first = await agent.execute({ prompt: "hello", cwd: workspace });
  const second = await agent.execute({ prompt: "again", cwd: workspace, session: first.session });

  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(["secret-for-plan", "secret-for-key", "secret-for-key"]);
  expect(JSON.stringify([server.requests, server.sideRequests])).not.toContain("secret-for-host");
  const [key] = await accounts.budgetSummary();
  expect(key?.spentUsd).toBeGreaterThan(0);
  expect(key?.spentUsd).toBeCloseTo((first.costUsd ?? 0) + (second.costUsd ?? 0), 8);
  expect(await accounts.ledger({ account: "plan" })).toMatchObject([{ failedAttempts: 1, costUsd: 0 }]);
});
