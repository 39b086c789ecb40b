import { accountPool, rotate } from "@understudy/accounts";
import { redisStore } from "@understudy/state/redis";
import { expect, onTestFinished, test } from "vitest";
import { redisServer } from "../../state/test/support/redis-server.ts";
import { sharedStoreChecks } from "./support/shared-store-checks.ts";
import { keyAccount, vendor } from "./support/vendor.ts";

async function open() {
  const server = await redisServer();
  const store = redisStore({ url: server.url });
  onTestFinished(() => store.close());
  return { server, store, place: server.url };
}

sharedStoreChecks(open);

test.each([
  ["kill", "start"],
  ["pause", "resume"],
] as const)(
  "after a %s of Redis mid-call, calls go on, budgets refuse, and all spend arrives once it is back",
  async (stop, restart) => {
    const { server, store } = await open();
    const accounts = accountPool({ store, accounts: [keyAccount("a")], tenantBudgetsUsd: { capped: 5 } });
    const leaf = vendor(async (_, { prompt }) => {
      if (prompt === "stop Redis") await server[stop]();
      return { costUsd: 0.25 };
    });
    const agent = rotate(leaf, { accounts });
    const { warnings } = await agent.execute({ prompt: "stop Redis", tenant: "capped" });
    expect(warnings.map(({ code }) => code)).toContain("spend_not_recorded");
    expect((await agent.execute({ prompt: "hello", tenant: "free" })).text).toBe("a");
    await expect(agent.execute({ prompt: "hello", tenant: "capped" })).rejects.toMatchObject({
      kind: "budget_exceeded",
      message: expect.stringContaining("cannot be reached"),
    });

    await server[restart]();
    await expect
      .poll(() => Promise.all([accounts.budgetSummary(), accounts.tenantBudget("capped"), accounts.ledger()]), {
        timeout: 30_000,
        interval: 250,
      })
      .toMatchObject([[{ spentUsd: 0.5 }], { spentUsd: 0.25, reservedUsd: 0 }, [{ attempts: 1 }, { attempts: 1 }]]);
    expect((await agent.execute({ prompt: "hello", tenant: "capped" })).warnings).toEqual([]);
  },
);
