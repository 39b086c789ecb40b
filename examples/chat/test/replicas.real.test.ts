import { EMPTY_VIEW, readEvents, reduceView } from "@understudy/core/web";
import { type ServerScript, scriptedServer } from "@understudy/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { startRedis, startServer } from "../../shared/test/start.ts";

/** Two replicas in --real mode, on one Redis and one model endpoint. */
async function replicas(script: ServerScript) {
  const model = await scriptedServer(script);
  onTestFinished(() => model.close());
  const env = {
    REDIS_URL: await startRedis(),
    ANTHROPIC_BASE_URL: model.url,
    OPENAI_BASE_URL: `${model.url}/v1`,
    ANTHROPIC_API_KEY: "the-operators-key",
    TENANTS: "Acme, globex,broke",
    ACME_TOKEN: "acme",
    ACME_ANTHROPIC_KEY: "key-of-first-tenant",
    GLOBEX_TOKEN: "globex",
    GLOBEX_ANTHROPIC_KEY: "a-revoked-key",
    BROKE_TOKEN: "broke",
    BROKE_ANTHROPIC_KEY: "key-of-third-tenant",
    BROKE_BUDGET_USD: "0",
  };
  const [one, two] = await Promise.all([startServer("chat", ["--real"], env), startServer("chat", ["--real"], env)]);
  return { model, one, two };
}

function call({ url }: { url: string }, token: string, path: string, body?: unknown) {
  const headers = { authorization: `Bearer ${token}` };
  return fetch(`${url}/api/${path}`, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) });
}

async function ask(replica: { url: string }, token: string, prompt: string, onApproval = async (_id: string) => {}) {
  let view = EMPTY_VIEW;
  for await (const event of readEvents(call(replica, token, "conversations/c1", { prompt }))) {
    view = reduceView(view, event);
    if (event.type === "approval-request") await onApproval(event.id);
  }
  return view;
}

test("another replica takes the approval, then the conversation", async () => {
  const refund = { call: { tool: "refund_order", input: { order: "1042" } } };
  const { model, one, two } = await replicas([refund, refund, "Done.", "Yes."]);
  const answers = [false, true];
  const view = await ask(one, "acme", "Refund 1042.", async (id) => {
    const answer = { call: id, approved: answers.shift() };
    if (answer.approved)
      expect(await (await call(two, "acme", "conversations/c1")).json()).toEqual({
        turns: [],
        running: "Refund 1042.",
      });
    expect((await call(two, "globex", "approvals/c1", answer)).status).toBe(404);
    await vi.waitFor(async () => expect((await call(two, "acme", "approvals/c1", answer)).status).toBe(200), 20_000);
  });
  expect(view.text).toBe("Done.");
  expect(model.requests[2]?.toolResults).toEqual([
    expect.stringContaining("declined"),
    "Refunded $48.00 for order 1042.",
  ]);

  one.child.kill("SIGKILL");
  expect((await ask(two, "acme", "Is it done?")).text).toBe("Yes.");
  expect(model.requests[3]?.messages.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Refund 1042.*completed.*refund_order/s),
    "Done.",
    "Is it done?",
  ]);
  expect(await (await call(two, "globex", "conversations/c1")).json()).toEqual({ turns: [] });
});

test("a tenant's bad key or empty budget neither cools nor bills anyone else", async () => {
  const { model, one, two } = await replicas(({ apiKey }) => (apiKey === "a-revoked-key" ? { error: "auth" } : "Hi."));
  expect((await ask(one, "globex", "Hello")).error?.causes).toEqual(["auth", "unavailable"]);
  expect((await ask(two, "globex", "Hello")).error?.causes).toEqual(["auth", "unavailable"]);
  expect((await ask(one, "broke", "Hello")).error?.kind).toBe("budget_exceeded");
  expect((await ask(one, "acme", "Hello")).text).toBe("Hi.");
  expect(model.requests.map(({ apiKey }) => apiKey)).toEqual(["a-revoked-key", "key-of-first-tenant"]);
  expect((await (await call(two, "acme", "budget")).json()).spentUsd).toBeGreaterThan(0);
  expect((await (await call(two, "globex", "budget")).json()).spentUsd).toBe(0);
});

test("leaving frees the conversation, and bad requests are refused", async () => {
  const { one, two } = await replicas([{ text: "Let me think", end: "stall" }, "Here."]);
  for await (const event of readEvents(call(one, "acme", "conversations/c1", { prompt: "Hello" }))) {
    if (event.type === "text-delta") break;
  }
  expect((await ask(two, "acme", "Hello?")).text).toBe("Here.");

  expect((await call(one, "nobody", "budget")).status).toBe(401);
  expect(await (await call(one, "nobody", "demo")).json()).toEqual([]);
  expect((await call(one, "acme", "conversations/c1", { prompt: " " })).status).toBe(400);
  expect((await call(one, "acme", "conversations/c1", { prompt: "x".repeat(100_001) })).status).toBe(413);
});
