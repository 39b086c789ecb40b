import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { accountPool } from "@understudy/accounts";
import { createRegistry, loadAgent, openHome } from "@understudy/agent";
import { failover, leastCost } from "@understudy/failover";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { codesOf, machine, serve } from "./support/machine.ts";

const STORED = readFileSync(new URL("fixtures/models-v1.json", import.meta.url), "utf8");
const GROK_99 = {
  id: "grok-99",
  name: "Grok 99",
  tool_call: true,
  limit: { context: 5000, output: 1000 },
  reasoning_options: [{ type: "effort", values: ["none", "low", "high"] }],
  modalities: { input: ["text", "image"], output: ["text"] },
  cost: {
    input: 1,
    output: 2,
    cache_read: 0.5,
    tiers: [{ input: 3, output: 4, tier: { type: "context", size: 4000 } }],
  },
};
const MILLION = { inputTokens: 0, outputTokens: 1_000_000 };
const prompt = "hello";

async function source(body: string, status = 200) {
  const server = createServer((_, response) => response.writeHead(status).end(body));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/api.json`;
}

const xaiAt = ({ url }: { url: string }, model = "grok-99") => ({
  id: "xai",
  baseUrl: `${url}/v1`,
  apiKey: "dummy",
  model,
});

describe("updating", () => {
  test("stores the source's models, for lists and costs, in this process and the next", async () => {
    machine();
    const models = {
      a: GROK_99,
      b: { ...GROK_99, id: "--flag" },
      c: { ...GROK_99, id: "grok-embed", tool_call: false },
      d: null,
    };
    const home = await openHome({ store: "memory" });
    const update = await home.updateModels({ url: await source(JSON.stringify({ xai: { models } })) });
    expect(update).toEqual({ path: join(home.dir, "models.json"), models: 1 });
    expect(JSON.parse(readFileSync(update.path, "utf8"))).toEqual({
      ...JSON.parse(STORED),
      updatedAt: expect.any(Number),
    });

    const server = await serve([{ text: "hi", usage: MILLION }]);
    for (const { registry } of [home, await openHome({ store: "memory" })]) {
      const listed = await registry.models("grok", { live: false });
      expect(listed.find(({ id }) => id === "grok-99")).toMatchObject({ contextTokens: 5000, price: { output: 2 } });
      const response = await (await registry.chain([xaiAt(server)])).execute({ prompt });
      expect([response.costUsd, response.warnings]).toEqual([2, []]);
    }
  });

  test.each([
    ["{}", 503, /status 503/],
    ["<html>", 200, /JSON/],
    ['{"xai":{"models":{}}}', 200, /lists no model/],
  ])("an answer of %s with status %i keeps what was there", async (body, status, message) => {
    const path = machine().write("user/.understudy/models.json", STORED);
    const home = await openHome({ store: "memory" });
    await expect(home.updateModels({ url: await source(body, status) })).rejects.toThrow(message);
    expect(readFileSync(path, "utf8")).toBe(STORED);
    expect((await home.registry.models("xai", { live: false })).map(({ id }) => id)).toContain("grok-99");
  });

  test.each([STORED.slice(0, 50), STORED.replace('"output":2', '"output":-2'), STORED.replace(":1,", ":2,")])(
    "a damaged or later file is reported and left out (%#)",
    async (text) => {
      machine().write("user/.understudy/models.json", text);
      const home = await openHome({ store: "memory" });
      expect(codesOf(home.warnings)).toEqual(["models_ignored"]);
      expect((await home.registry.models("xai", { live: false })).map(({ id }) => id)).not.toContain("grok-99");
    },
  );
});

describe("a model too new for any source", () => {
  test("is stopped by maxCostUsd, with its cost unknown, and nobody else is tried", async () => {
    machine();
    const server = await serve([{ call: { name: "look", input: {} }, usage: MILLION }, "done"]);
    const chain = await createRegistry().chain([xaiAt(server), xaiAt(server, "grok-4.6")]);
    const tools = { look: { description: "Looks.", input: z.object({}), execute: () => "seen" } };
    const error = await chain.execute({ prompt, tools, maxCostUsd: 0.01 }).catch((thrown) => thrown);
    expect([error.kind, error.costUsd, server.requests.length]).toEqual(["budget_exceeded", undefined, 1]);
    expect(error.attempts[0].assumedCostUsd).toBeGreaterThanOrEqual(6);
  });

  test("is charged to a budget in full, and warns", async () => {
    machine();
    const server = await serve([{ text: "hi", usage: MILLION }]);
    const { apiKey, ...member } = xaiAt(server);
    const account = { id: "a", provider: "xai", apiKey, baseUrl: member.baseUrl, monthlyBudgetUsd: 5 };
    const accounts = accountPool({ accounts: [account] });
    const chain = await createRegistry({ accounts }).chain([member]);
    const response = await chain.execute({ prompt });
    expect(response.costUsd).toBeUndefined();
    expect(codesOf(response.warnings)).toEqual(expect.arrayContaining(["price_assumed", "cost_cap_exceeded"]));
    expect(await accounts.budgetSummary()).toMatchObject([{ unpricedUsd: response.attempts[0].assumedCostUsd }]);
    await expect(chain.execute({ prompt })).rejects.toThrow(/budget/);
    expect(server.requests).toHaveLength(1);
  });
});

// A local member with no price counts as free, so grok-99 goes first until something prices it.
test.each([
  ["list prices", "config.toml", "", "grok-99"],
  ["[prices]", "config.toml", "[prices.grok-99]\ninput = 1\noutput = 800", "grok-4.6"],
  ["models.json", "models.json", STORED.replace('"output":2', '"output":800'), "grok-4.6"],
])("leastCost is ordered by %s", async (_, file, text, cheapest) => {
  machine().write(`user/.understudy/${file}`, text);
  const server = await serve(["hi"]);
  const { registry } = await openHome({ store: "memory" });
  const members = await Promise.all(["grok-99", "grok-4.6"].map((model) => registry.chain([xaiAt(server, model)])));
  expect((await failover(members, { order: leastCost() }).execute({ prompt })).model).toBe(cheapest);
});

describe("[prices.MODEL]", () => {
  async function costWith(inAgent: string, inConfig = "") {
    const { agent, config } = machine();
    const { url } = await serve([{ text: "hi", usage: MILLION }]);
    config(inConfig);
    const runtime = `[runtime]\nprovider = "xai"\napi_url = "${url}/v1"\napi_key = "dummy"\n[model]\npreferred = "grok-4.6"\n`;
    return (await (await loadAgent(agent(runtime + inAgent), { store: "memory" })).execute({ prompt })).costUsd;
  }

  test.each([
    ['[prices."grok-4.6"]\ninput = 1\noutput = 70', "", 70],
    ["[prices.grok-4]\ninput = 1\noutput = 1\n[prices.grok-4.6]\ninput = 1\noutput = 70", "", 70],
    ["", '[Prices."Grok-4.6"]\nInput = 1\nOUTPUT = 80\ncacheRead = 0', 80],
    ['[prices."GROK-4.6"]\ninput = 0\noutput = 0', "[prices.grok-4.6]\ninput = 1\noutput = 80", 0],
  ])("sets the cost (%#)", async (inAgent, inConfig, costUsd) => {
    expect(await costWith(inAgent, inConfig)).toBe(costUsd);
  });

  test.each([
    ["[prices.m]\ninput = 1", /"m".*output must be/],
    ['[prices.m]\ninput = "$1"\noutput = 1', /input must be/],
    ["[prices.m]\ninput = -1\noutput = 1", /input must be/],
    ["[prices.m]\ninput = 1\noutput = 1\ncache_red = 1", /cache_read/],
    ["[prices]\ninput = 1", /\[prices\.MODEL\]/],
    ["[prices.m]\ninput = 1\noutput = 1\n[prices.M]\ninput = 2\noutput = 2", /twice/],
  ])("refuses what it cannot read, naming the file (%#)", async (toml, message) => {
    await expect(costWith(toml)).rejects.toThrow(new RegExp(`agent\\.toml.*${message.source}`));
    await expect(costWith("", toml)).rejects.toThrow(new RegExp(`config\\.toml.*${message.source}`));
  });
});

describe("a member whose context is too small", () => {
  async function outcomes(length: number, isAlone = false) {
    machine().write("user/.understudy/models.json", STORED);
    const [small, large] = [await serve(["small"]), await serve(["large"])];
    const members = [xaiAt(small), ...(isAlone ? [] : [xaiAt(large, "grok-4.6")])];
    const chain = await (await openHome({ store: "memory" })).registry.chain(members);
    const { attempts } = await chain.execute({ prompt: "x".repeat(length) });
    return [small.requests.length, ...attempts.map(({ outcome, error }) => [outcome, error?.kind].join(" ").trim())];
  }

  test("is skipped without a request", async () => {
    expect(await outcomes(30_001)).toEqual([0, "skipped context_overflow", "succeeded"]);
  });

  test("is tried when the request might fit, or there is nobody else", async () => {
    expect(await outcomes(30_000)).toEqual([1, "succeeded"]);
    expect(await outcomes(30_001, true)).toEqual([1, "succeeded"]);
  });
});
