import { accountPool, rotate } from "@understudy/accounts";
import { failover } from "@understudy/failover";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { scriptedRuntime, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test } from "vitest";

const rejection = (status: number, message: string) => ({
  raw: { status, body: { error: { type: "invalid_request_error", message } } },
});

/** Three keys on one scripted endpoint, tried in order. */
async function pool(script) {
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  const accounts = accountPool({ strategy: "priority" });
  for (const id of ["one", "two", "three"]) accounts.add({ id, provider: "deepseek", apiKey: `key-${id}-0123456789` });
  const agent = rotate(openaiCompat({ preset: "deepseek", baseUrl: server.url, model: "large" }), { accounts });
  return { server, agent, states: async (chain = agent) => (await chain.health()).map(({ state }) => state).join() };
}

test.each([
  ["a firewall's page", { raw: { status: 403, body: "<html><title>Blocked</title></html>" } }],
  ["a firewall's plain 403", { raw: { status: 403, body: "error code: 1020" } }],
  ["a file that no key may read", { raw: { status: 403, body: { error: { status: "PERMISSION_DENIED" } } } }],
  ["a complaint about a tool", rejection(400, "Invalid schema for function 'get_credit_balance'")],
  ["wording that follows it from key to key", rejection(400, "The moon has insufficient funds")],
])("one request that meets %s leaves the pool to everybody else", async (_what, reply) => {
  const { agent, states } = await pool(({ prompt }) => (prompt === "Bad" ? reply : "Fine."));
  await expect(agent.execute({ prompt: "Bad", tenant: "x" })).rejects.toMatchObject({ kind: "exhausted" });
  expect(await states()).toBe("healthy,healthy,healthy");
  expect((await agent.execute({ prompt: "Good", tenant: "y" })).account).toBe("one");
});

test("wording that two keys share is theirs after all, once the third answers", async () => {
  const { agent, states } = await pool(({ apiKey }) =>
    apiKey.includes("three") ? "Fine." : rejection(400, "Insufficient funds"),
  );
  expect([(await agent.execute({ prompt: "Hi" })).account, await states()]).toEqual([
    "three",
    "erroring,erroring,healthy",
  ]);
});

test("a key that is refused in words we do not know is passed over, and then rested", async () => {
  const { agent, states } = await pool(({ apiKey }) =>
    apiKey.includes("one") ? rejection(400, "Tili on suljettu") : "Fine.",
  );
  for (const prompt of ["a", "b", "c"]) expect((await agent.execute({ prompt })).account).toBe("two");
  expect(await states()).toBe("erroring,healthy,healthy");
});

test("a pool whose every key gives the same weak wording is rested once a backup keeps answering", async () => {
  const { agent, server } = await pool([rejection(400, "Insufficient funds")]);
  const chain = failover([agent, scriptedRuntime(["Fine."])]);
  for (const prompt of ["a", "b", "c", "d"]) await chain.execute({ prompt });
  expect(server.requests).toHaveLength(9);
});

test("one model's limit leaves the key's other model free", async () => {
  const server = await scriptedServer(({ model }) =>
    model === "large" ? rejection(429, "Rate limit reached for model large.") : "Fine.",
  );
  onTestFinished(() => server.close());
  const runtime = openaiCompat({ baseUrl: server.url, apiKey: "key-0123456789" });
  const { attempts } = await failover([{ runtime, models: ["large", "small"] }]).execute({ prompt: "Hi" });
  expect(attempts.map(({ model, outcome }) => `${model} ${outcome}`)).toEqual(["large failed", "small succeeded"]);
});
