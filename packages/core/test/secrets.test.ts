import { inspect } from "node:util";
import { rotate } from "@understudy/accounts";
import { AgentError, defineRuntime, memoryStore } from "@understudy/core";
import { redactSecrets } from "@understudy/core/internal";
import { failover } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { collect } from "./collect.ts";

const KEY = "plain-secret-0123456789";
const request = { prompt: "Go.", credentials: { openai: { apiKey: KEY } } };

test("a key that a shell prints reaches no event, response or session", async () => {
  const mcpServers = {
    a: { command: "x", env: { A_TOKEN: "token-for-mcp" } },
    b: { url: "http://127.0.0.1/", headers: { authorization: "Bearer header-token" } },
  };
  const leak = `${KEY} token-for-mcp header-token`;
  const runtime = scriptedRuntime([
    { toolCalls: [{ name: "sh", input: { [KEY]: [leak] }, output: leak }], reasoning: leak, text: leak },
  ]);
  const { events, response } = await collect(runtime.stream({ ...request, prompt: `Use ${KEY}`, mcpServers }));
  expect(JSON.stringify(events)).not.toMatch(/plain-secret|token-for-mcp|header-token/);
  expect(response.text).toBe("[redacted] [redacted] [redacted]");
});

test("nor an error, its cause or its stack", async () => {
  const cause = Object.assign(new Error("failed"), { detail: { argv: [KEY] } });
  const runtime = scriptedRuntime([{ error: { kind: "auth", message: `Bad key ${KEY}`, partialText: KEY, cause } }]);
  const { events, error } = await collect(runtime.stream(request));
  expect(inspect([events, error], { depth: 20 })).not.toContain("plain-secret");
});

test("a long message is never cut inside a key", async () => {
  for (let padding = 3970; padding < 4005; padding++) {
    const message = `${"x".repeat(padding)} ${KEY} ${"y".repeat(100)}`;
    const { error } = await collect(scriptedRuntime([{ error: { kind: "auth", message } }]).stream(request));
    expect(error.message).not.toContain("plain");
  }
});

test("a secret that is added to a list in use is removed too", () => {
  const secrets = [KEY];
  expect(redactSecrets(`${KEY} later-secret`, secrets)).toBe("[redacted] later-secret");
  secrets.push("later-secret");
  expect(redactSecrets(`${KEY} later-secret`, secrets)).toBe("[redacted] [redacted]");
});

test("anything shaped like a key is removed from a message", () => {
  const message =
    "sk-proj-ab**********wxyz, Bearer abcdefghijklmnopqrstu, redis://user:pw@host, task-runner-with-a-long-name";
  expect(new AgentError({ kind: "auth", message }).message).toBe(
    "[redacted], Bearer [redacted], redis://user:[redacted]@host, task-runner-with-a-long-name",
  );
});

test("however the text is split, the key is removed and nothing else is lost", async () => {
  const pieces = fc.array(fc.constantFrom(KEY, "plain-sec", "p", "pl", " ", "text", "😀"), { minLength: 1 });
  const property = fc.asyncProperty(
    pieces,
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
    async (parts, sizes) => {
      const whole = `.${parts.join("")}.`;
      const text = [];
      for (let at = 0; at < whole.length; at += text.at(-1).length)
        text.push(whole.slice(at, at + sizes[text.length % sizes.length]));
      const { shown } = await collect(scriptedRuntime([{ text }]).stream(request));
      // Up to three characters of a key may be out before it can be told from a word.
      const expected = whole.split(KEY).join("(?:p|pl|pla)?\\[redacted\\]");
      expect(shown).toMatch(new RegExp(`^${expected}$`));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a member cannot print the key of a later one, of a pool's other account, or of the operator", async () => {
  const keyed = (id: string, apiKey?: string) =>
    defineRuntime({
      id,
      describe: ({ credentials }) => ({ provider: id, credential: credentials ? credentials[id] : { apiKey } }),
      run: () => expect.unreachable(),
    });
  const accounts = ["pool-key-one", "pool-key-two"].map((apiKey, index) => ({
    id: `a${index}`,
    provider: "xai",
    apiKey,
  }));
  const leak = "later-member-key pool-key-one pool-key-two";
  const first = scriptedRuntime([{ toolCalls: [{ name: "sh", output: leak }], text: [...leak] }]);
  const agent = failover([first, failover([keyed("groq", "later-member-key"), rotate(keyed("xai"), { accounts })])]);
  for (const asked of [{ prompt: "Go." }, request]) {
    const { events, response, shown } = await collect(agent.stream(asked));
    expect(JSON.stringify([events, shown])).not.toMatch(/member-key|key-one|key-two/);
    expect(response.text).toBe("[redacted] [redacted] [redacted]");
  }
});

test("a later member that hangs while it describes itself does not stop the first", async () => {
  const stuck = { ...scriptedRuntime(["No."]), id: "stuck", describe: () => new Promise<never>(() => {}) };
  expect((await failover([scriptedRuntime(["Yes."]), stuck]).execute({ prompt: "Go." })).text).toBe("Yes.");
});

const ODD_KEY = "Zm9v+YmFy/cXV4=odd&~key";
test.each([
  encodeURIComponent(ODD_KEY),
  encodeURIComponent(ODD_KEY).replaceAll("%2B", "%2b").replaceAll("%2F", "%2f").replaceAll("%3D", "%3d"),
  encodeURIComponent(ODD_KEY).replaceAll("%2F", "/"),
  encodeURIComponent(encodeURIComponent(ODD_KEY)),
  new URLSearchParams({ k: ODD_KEY }).toString().slice(2),
  ODD_KEY.replaceAll("/", "\\/"),
  ODD_KEY.replaceAll("&", "&amp;"),
])("a key that is echoed as %s reaches no event and no store", async (echoed) => {
  const store = memoryStore();
  const message = `Cannot POST /v1?k=${echoed}`;
  const runtime = scriptedRuntime([{ text: [...message], error: { kind: "rate_limited", message } }]);
  const credentials = { openai: { apiKey: ODD_KEY } };
  const { events, error, shown } = await collect(failover([runtime], { store }).stream({ prompt: "Go.", credentials }));
  const stored = JSON.stringify(await store.list(""));
  expect(stored).toContain("?k=[redacted]");
  expect(inspect([events, error, shown, stored], { depth: 20 })).not.toMatch(/YmFy|cXV4/);
});

test("an unknown key in an address is removed from a message", () => {
  const message = "GET /v1?alt=sse&api_key=abc%2Bdefghij&x=1 from /login?next=%3Fk%3Dsk-abcdefghijklmnop";
  expect(new AgentError({ kind: "auth", message }).message).toBe(
    "GET /v1?alt=sse&api_key=[redacted]&x=1 from /login?next=%3Fk%3D[redacted]",
  );
});

test("a stream that is cut inside a key gives away at most seven characters of it", async () => {
  for (let length = 8; length < KEY.length; length++) {
    const cut = `It is ${KEY.slice(0, length)}`;
    for (const partialText of [undefined, cut]) {
      const runtime = scriptedRuntime([{ text: [cut], error: { kind: "network", message: "Cut.", partialText } }]);
      const { events, error } = await collect(runtime.stream(request));
      expect(error.partialText).toBe("It is [redacted]");
      expect(JSON.stringify(events)).not.toContain("plain");
    }
  }
});

test("a key is removed when a tool cuts it at either end, or it runs on into another part", async () => {
  const runtime = defineRuntime({
    id: "cutter",
    async *run() {
      yield { type: "tool-call", id: "1", name: "sh" };
      yield { type: "tool-result", id: "1", output: `${KEY.slice(0, -2)}… …${KEY.slice(2)}` };
      yield { type: "text-delta", text: KEY.slice(0, 5) };
      yield { type: "reasoning-delta", text: KEY.slice(5) };
      return { text: "Done." };
    },
  });
  expect(JSON.stringify((await collect(runtime.stream(request))).events)).not.toContain("secret-");
});
