import { accountPool, meter, rotate } from "@understudy/accounts";
import { defineChain, memoryStore } from "@understudy/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { handleOn, keyAccount, vendor } from "./support/vendor.ts";

const prompt = "hello";
const abc = ["a", "b", "c"].map((id) => keyAccount(id));
const codes = ({ warnings }: { warnings: readonly { code: string }[] }) => warnings.map(({ code }) => code);

afterEach(() => {
  vi.useRealTimers();
});

describe("the pool", () => {
  test("fills in defaults and lists no secret", () => {
    const pool = accountPool({
      accounts: [keyAccount("a"), { id: " b ", provider: " Google ", oauthToken: "secret-for-b" }],
    });
    expect(pool.list()).toEqual([
      { id: "a", provider: "anthropic", type: "api_key", priority: 10 },
      { id: "b", provider: "gemini", type: "oauth", priority: 5 },
    ]);
    expect([pool.remove("B"), pool.remove("b")]).toEqual([true, false]);
  });

  test.each([
    [{ provider: "antropic" }, 'Did you mean "anthropic"'],
    [{ monthlyBudgetUsd: -1 }, "monthly budget"],
    [{ monthlyBudgetUsd: "5" }, "monthly budget"],
    [{ monthlyBudgetUsd: Number.NaN }, "monthly budget"],
    [{ monthlyBudgetUSD: 5 }, 'Did you mean "monthlyBudgetUsd"'],
    [{ apiKey: undefined }, "exactly one of"],
    [{ oauthToken: "secret-for-x" }, "exactly one of"],
    [{ apiKey: "secret-for-x\nmore" }, "Copy it again"],
    [{ apiKey: "secret://env/KEY" }, "only config.toml resolves"],
    [{ type: "oauth" }, 'must be "api_key"'],
    [{ id: "X" }, "Two accounts"],
  ])("rejects %j, naming the account", (fields, message) => {
    const make = () => accountPool({ accounts: [keyAccount("x", fields), keyAccount("x")] });
    expect(make).toThrow(message);
    expect(make).toThrow('"x"');
    expect(make).not.toThrow("secret-for");
  });
});

describe("selection", () => {
  test("goes by priority within the provider, and gives the runtime one credential", async () => {
    const leaf = vendor((name) => (name === "b" ? { error: "rate_limited" } : undefined));
    const accounts = [
      keyAccount("other", { provider: "openai", priority: 0 }),
      keyAccount("a"),
      keyAccount("b", { priority: 1 }),
    ];
    const agent = rotate(leaf, { accounts });
    expect(await agent.execute({ prompt })).toMatchObject({ text: "a", account: "a", runtime: "vendor" });
    await agent.execute({ prompt });
    expect(leaf.seen).toEqual(["b", "a", "a"]);
    expect((await agent.describe()).map(({ account }) => account)).toEqual(["b", "a"]);
  });

  test("follows additions and removals", async () => {
    const accounts = accountPool();
    const leaf = vendor();
    const agent = rotate(leaf, { accounts });
    await agent.execute({ prompt });
    accounts.add(keyAccount("a"));
    await agent.execute({ prompt });
    accounts.add(keyAccount("b"));
    accounts.remove("a");
    await agent.execute({ prompt });
    expect(leaf.seen).toEqual(["operator", "a", "b"]);
  });

  test("round-robin is even under concurrency, and rotates over one-call processes", async () => {
    const store = memoryStore();
    const leaf = vendor();
    const job = () =>
      rotate(leaf, { accounts: accountPool({ accounts: abc, strategy: "round-robin", store: handleOn(store) }) });
    for (let index = 0; index < 4; index++) await job().execute({ prompt });
    expect(leaf.seen.splice(0)).toEqual(["a", "b", "c", "a"]);
    const server = job();
    await Promise.all(Array.from({ length: 30 }, () => server.execute({ prompt })));
    expect(leaf.seen.sort().join("")).toBe("a".repeat(10) + "b".repeat(10) + "c".repeat(10));
  });

  test("least-cost puts subscriptions first, then compares an account's price with the list price", async () => {
    const model = "claude-haiku-4-5";
    const accounts = accountPool({
      strategy: "least-cost",
      accounts: [
        keyAccount("dear", { priority: 1, prices: { [model]: { input: 9, output: 9 } } }),
        keyAccount("list", { priority: 2 }),
        keyAccount("cheap", { priority: 3, prices: { [model]: { input: 0.5, output: 1 } } }),
        { id: "plan", oauthToken: "secret-for-plan", priority: 4 },
      ],
    });
    const leaf = vendor((name) => (name === "dear" ? { inputTokens: 1e6, costUsd: 1 } : { error: "rate_limited" }), {
      model,
    });
    expect((await rotate(leaf, { accounts }).execute({ prompt })).costUsd).toBe(9);
    expect(leaf.seen).toEqual(["plan", "cheap", "list", "dear"]);
    expect(await accounts.ledger({ account: "dear" })).toMatchObject([{ attempts: 1, costUsd: 9 }]);
  });

  test("`only` narrows by id or label, and warns when it matches nothing", async () => {
    const accounts = [keyAccount("a"), keyAccount("b", { label: "Team B" })];
    expect((await rotate(vendor(), { accounts, only: ["team b"] }).execute({ prompt })).account).toBe("b");
    const unmatched = await rotate(vendor(), { accounts, only: ["z"] }).execute({ prompt });
    expect([unmatched.account, codes(unmatched)]).toEqual(["a", ["accounts_not_found"]]);
  });

  test("an account with a base URL goes to that endpoint alone", async () => {
    const accounts = [keyAccount("proxy", { baseUrl: "https://Proxy.example:443/v1/" }), keyAccount("any")];
    const usedAt = async (endpoint?: string) =>
      (await rotate(vendor(undefined, { endpoint }), { accounts }).describe()).map(({ account }) => account);
    expect(await usedAt("https://proxy.example/v1")).toEqual(["proxy", "any"]);
    for (const other of ["https://proxy.example/v2", "http://proxy.example/v1", "https://api.example/v1", undefined]) {
      expect(await usedAt(other)).toEqual(["any"]);
    }
  });

  test("leaves out a kind of credential that the runtime cannot use", async () => {
    const plan = { id: "plan", oauthToken: "secret-for-plan" };
    const leaf = vendor(undefined, { keysOnly: true });
    expect((await rotate(leaf, { accounts: [plan, keyAccount("a")] }).execute({ prompt })).attempts).toMatchObject([
      { account: "a" },
    ]);
    expect(codes(await rotate(leaf, { accounts: [plan] }).execute({ prompt }))).toEqual(["accounts_unusable"]);
  });

  test("a CLI that is installed later gets the accounts, not the machine's login", async () => {
    const leaf = vendor();
    let isInstalled = false;
    const describe: typeof leaf.describe = async (options) =>
      (await leaf.describe(options)).map((target) =>
        isInstalled ? target : { ...target, unavailable: "Not installed." },
      );
    const agent = rotate({ ...leaf, describe }, { accounts: abc });
    expect(await agent.describe()).toMatchObject([{ unavailable: "Not installed." }]);
    isInstalled = true;
    expect((await agent.execute({ prompt })).text).toBe("a");
  });

  test("skips an expired account, and never falls back on the machine's own credential", async () => {
    const leaf = vendor();
    const expired = keyAccount("old", { expiresAt: Date.now() - 1 });
    await expect(rotate(leaf, { accounts: [expired] }).execute({ prompt })).rejects.toThrow("expired at");
    await rotate(leaf, { accounts: [expired, keyAccount("a")] }).execute({ prompt });
    expect(leaf.seen).toEqual(["a"]);
  });

  test("refuses a chain of several providers", async () => {
    const members = [{ runtime: vendor() }, { runtime: vendor(undefined, { runtime: "other", provider: "openai" }) }];
    const agent = rotate(defineChain({ id: "chain", members: () => members }), { accounts: abc });
    await expect(agent.execute({ prompt })).rejects.toMatchObject({
      kind: "invalid_request",
      message: expect.stringContaining("around each member"),
    });
  });

  test("a call asks about as few accounts in a pool of 1,000 as in one of 10", async () => {
    async function storeCallsWith(count: number) {
      const store = memoryStore();
      const get = vi.fn(store.get);
      const accounts = Array.from({ length: count }, (_, index) => keyAccount(`a${index}`, { monthlyBudgetUsd: 9 }));
      await rotate(vendor(), { accounts, store: handleOn(store, { get, list: () => expect.unreachable() }) }).execute({
        prompt,
      });
      return get.mock.calls.length;
    }
    expect(await storeCallsWith(1000)).toBe(await storeCallsWith(10));
  });
});

describe("conversations", () => {
  test("stay on their account in any process while it is healthy, and then on the new one", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const store = memoryStore();
    let down = "";
    const leaf = vendor((name) => (name === down ? { error: "rate_limited" } : undefined));
    const replica = () =>
      rotate(leaf, { accounts: accountPool({ accounts: abc, strategy: "round-robin", store: handleOn(store) }) });
    const { session } = await replica().execute({ prompt, tenant: "t" });
    const turn = async () => (await replica().execute({ prompt, session, tenant: "t" })).account;
    expect([await turn(), await turn(), await turn()]).toEqual(["a", "a", "a"]);
    down = "a";
    expect(await turn()).toBe("b");
    down = "";
    vi.setSystemTime(Date.now() + 3_600_000);
    expect([await turn(), await turn()]).toEqual(["b", "b"]);
    vi.setSystemTime(Date.now() + 25 * 3_600_000);
    expect(await store.list("conversation/")).toEqual([]);
  });

  test("another tenant's session does not choose the account", async () => {
    const accounts = accountPool({ accounts: [keyAccount("a"), keyAccount("b")] });
    const agent = rotate(vendor(), { accounts });
    const { session } = await agent.execute({ prompt, tenant: "t" });
    accounts.add(keyAccount("first", { priority: 0 }));
    expect((await agent.execute({ prompt, session, tenant: "u" })).account).toBe("first");
    expect((await agent.execute({ prompt, session, tenant: "t" })).account).toBe("a");
  });
});

describe("tenants", () => {
  test("tenant A's bad key neither cools nor bills tenant B or the operator, and no secret is stored", async () => {
    const store = memoryStore();
    const accounts = accountPool({
      accounts: [keyAccount("house", { monthlyBudgetUsd: 5 })],
      store,
      tenantBudgetsUsd: () => 5,
    });
    const leaf = vendor((name) => (name === "bad" ? { error: "auth" } : { costUsd: 0.25 }));
    const agent = meter(rotate(leaf, { accounts }), { accounts });
    const as = (tenant: string, key: string) =>
      agent.execute({ prompt, tenant, credentials: { anthropic: { apiKey: `secret-for-${key}` } } });
    await expect(as("A", "bad")).rejects.toThrow("bad: auth");
    expect((await as("B", "good")).account).toBeUndefined();
    await expect(agent.execute({ prompt, tenant: "C", credentials: {} })).rejects.toThrow("No usable credential");
    expect(await accounts.budgetSummary()).toMatchObject([
      { account: "house", provider: "anthropic", remainingUsd: 5 },
    ]);
    await agent.execute({ prompt });
    expect(leaf.seen).toEqual(["bad", "good", "house"]);
    expect(await accounts.tenantBudget("A")).toMatchObject({ remainingUsd: 5 });
    expect(await accounts.tenantBudget("B")).toMatchObject({ remainingUsd: 4.75 });
    expect(JSON.stringify(await store.list(""))).not.toContain("secret-for");
  });
});
