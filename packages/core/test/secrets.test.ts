import { inspect } from "node:util";
import { AgentError } from "@understudy/core";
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
      const whole = `.${parts.join("")}`;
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
