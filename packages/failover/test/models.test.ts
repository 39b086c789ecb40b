import { defineChain } from "@understudy/core";
import { confidenceRouter, failover, leastCost, pinned, utility } from "@understudy/failover";
import { scriptedRuntime } from "@understudy/testing";
import { describe, expect, test } from "vitest";
import { answers, CLAUDE, CODEX, codesOf, fails, failureOf, outcomesOf, prompt } from "./members.ts";

const downClaude = () => fails("claude", "rate_limited", CLAUDE);
const tried = ({ attempts }) =>
  attempts
    .filter(({ outcome }) => outcome !== "skipped")
    .map(({ runtime, account, model }) => [runtime, account, model].filter(Boolean).join(" "));

describe("the fallback's model", () => {
  test.each([
    [
      "is the first fallback model of its family, unqualified",
      CODEX,
      ["claude-small", "openai/gpt-5.4", "gpt-5.5"],
      "gpt-5.4",
    ],
    ["is the original when that is its own", { ...CLAUDE, endpoint: "api" }, [], "claude-opus"],
    ["foreign-model-sent-to-fallback: else is its default", CODEX, [], "gpt-default"],
    ["is the one that it was configured with", { ...CODEX, model: "gpt-mine" }, ["gpt-5.4"], "gpt-mine"],
    ["is not taken from another provider's qualified id", CODEX, ["groq/openai/gpt-oss-120b"], "gpt-default"],
    [
      "is split at the first slash",
      { provider: "openrouter" },
      ["openrouter/anthropic/claude-5"],
      "anthropic/claude-5",
    ],
    ["keeps a qualifier that it needs", { qualifiedModels: true }, ["openai/gpt-5"], "openai/gpt-5"],
    [
      "keeps a slash that is part of the id",
      { families: ["kimi"] },
      ["kimi-code/kimi-for-coding"],
      "kimi-code/kimi-for-coding",
    ],
  ])("%s", async (_name, target, fallbackModels, expected) => {
    for (const nest of [
      (member) => member,
      (member) => failover([member]),
      (member) => failover([member, answers("z")]),
    ]) {
      const backup = answers("backup", target);
      const response = await failover([downClaude(), nest(backup)], { fallbackModels }).execute({
        prompt,
        model: "claude-opus",
      });
      expect([backup.requests[0].model, response.model]).toEqual([expected, expected]);
      expect(codesOf(response)).toEqual(expected === "claude-opus" ? [] : ["model_substituted"]);
    }
  });

  test("when there is none, the member is not started", async () => {
    const backup = answers("kiro");
    const error = await failureOf(failover([downClaude(), backup]).execute({ prompt, model: "claude-opus" }));
    expect([error.attempts[1].error.message, backup.requests]).toEqual([
      expect.stringContaining("no model configured for fallback runtime kiro"),
      [],
    ]);
  });

  test("is left to the member when the request names none", async () => {
    expect(tried(await failover([downClaude(), answers("codex", CODEX)]).execute({ prompt }))).toEqual([
      "claude",
      "codex",
    ]);
  });
});

test.each([
  ["gpt-5.5", ["claude claude-default", "codex gpt-5.5"]],
  ["my-gateway-model", ["claude my-gateway-model", "codex gpt-default"]],
  ["anthropic/claude-opus", ["claude claude-opus", "codex gpt-default"]],
])("a request for %s goes to the member that it is meant for", async (model, expected) => {
  expect(tried(await failover([downClaude(), answers("codex", CODEX)]).execute({ prompt, model }))).toEqual(expected);
});

describe("the order of rescue", () => {
  function pooled(error) {
    const runtime = fails("claude", error, CLAUDE);
    const members = ["one", "two"].map((account) => ({
      runtime,
      account,
      credentials: { anthropic: { apiKey: account } },
    }));
    return failover([
      { runtime: defineChain({ id: "pool", members: () => members }), models: ["opus", "claude-small"] },
      answers("codex", CODEX),
    ]);
  }

  test.each([
    [
      { kind: "rate_limited", scope: "model" },
      ["claude one opus", "claude two opus", "claude one claude-small", "claude two claude-small", "codex"],
    ],
    ["billing", ["claude one opus", "claude two opus", "codex"]],
    ["network", ["claude one opus", "codex"]],
    ["context_overflow", ["claude one opus", "claude one claude-small", "codex"]],
  ])("after %j", async (error, expected) => {
    expect(tried(await pooled(error).execute({ prompt }))).toEqual(expected);
  });

  test("the snapshot lists each cooling model", async () => {
    const chain = pooled({ kind: "rate_limited", scope: "model" });
    await chain.execute({ prompt });
    const cooling = (await chain.health()).filter(({ state }) => state === "rate-limited");
    expect(cooling.map(({ account, model }) => `${account} ${model}`)).toEqual([
      "one opus",
      "one claude-small",
      "two opus",
      "two claude-small",
    ]);
  });
});

describe("a pin", () => {
  const chain = () =>
    failover([downClaude(), answers("codex", CODEX), answers("api", { ...CLAUDE, endpoint: "api" })], {
      fallbackModels: ["claude-small"],
    });

  test("on the primary forbids substitution, even though it is the default", async () => {
    const error = await failureOf(pinned(chain(), { runtime: "claude" }).execute({ prompt }));
    expect([error.kind, tried(error)]).toEqual(["exhausted", ["claude"]]);
  });

  test("on a family allows another runtime of that family", async () => {
    expect(tried(await pinned(chain(), { family: "claude" }).execute({ prompt, model: "opus" }))).toEqual([
      "claude opus",
      "api claude-small",
    ]);
  });

  test("on a model allows only that model", async () => {
    expect(tried(await pinned(chain(), { model: "claude-opus" }).execute({ prompt }))).toEqual([
      "claude claude-opus",
      "api claude-opus",
    ]);
  });

  test("must name something", () => {
    expect(() => pinned(chain(), {})).toThrow("A pin needs");
  });
});

test("a utility call is at medium effort and still fails over", async () => {
  const agent = utility(failover([downClaude(), answers("codex", { ...CODEX, effort: "max" })]), {
    model: "claude-small",
  });
  const response = await agent.execute({ prompt, effort: "max" });
  expect([response.effort, tried(response)]).toEqual(["medium", ["claude claude-small", "codex gpt-default"]]);
});

describe("order", () => {
  const refuses = (id, options) => fails(id, "refused", options);
  const orderOf = async (chain, fields) => tried(await failureOf(chain.execute({ prompt, ...fields })));

  test("a hook ranks and drops members per request", async () => {
    const chain = failover([refuses("a"), refuses("b"), answers("c")], {
      order: (members, { tenant }) => (tenant ? [members[1], members[0]] : members),
    });
    expect(await orderOf(chain, { tenant: "t" })).toEqual(["b", "a"]);
    expect(outcomesOf(await chain.execute({ prompt })).at(-1)).toBe("c succeeded");
  });

  test("leastCost goes by list prices and overrides, with unknown prices last", async () => {
    const members = [
      refuses("unknown", { model: "no-such-model" }),
      refuses("dear", { provider: "anthropic", model: "claude-opus-4-1" }),
      refuses("cheap", { provider: "openai", model: "gpt-4o-mini" }),
      refuses("custom", { model: "mine" }),
      refuses("local", { local: true }),
    ];
    const chain = failover(members, { order: leastCost(), prices: { mine: { input: 1, output: 5 } } });
    expect((await orderOf(chain)).map((line) => line.split(" ")[0])).toEqual([
      "local",
      "cheap",
      "custom",
      "dear",
      "unknown",
    ]);
  });

  test.each([
    ["Translate: bonjour", ["local fast", "local strong", "cloud"]],
    ["Refactor this.", ["local strong", "cloud"]],
    [`Some information. ${"word ".repeat(60)}`, ["local strong", "cloud"]],
    ["First refactor the parser, then do a security audit.", ["cloud", "local strong"]],
    ["word ".repeat(1000), ["cloud", "local strong"]],
  ])("confidenceRouter case %#", async (text, expected) => {
    const order = confidenceRouter({ fastModel: "fast", strongModel: "strong" });
    expect(
      await orderOf(
        failover([refuses("cloud"), scriptedRuntime([{ error: "refused" }], { id: "local", local: true })], { order }),
        { prompt: text },
      ),
    ).toEqual(expected);
  });
});
