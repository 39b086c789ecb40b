import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "@understudy/core";
import { clearHealth, listHealth } from "@understudy/core/internal";
import { failover } from "@understudy/failover";
import { fileStore } from "@understudy/state/file";
import { scriptedRuntime } from "@understudy/testing";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { answers, codesOf, fails, failureOf, folder, outcomesOf, prompt } from "./members.ts";

const START = Date.UTC(2026, 0, 1);
const MINUTE = 60_000;
beforeEach(() => vi.useFakeTimers({ now: START }));
afterEach(() => vi.useRealTimers());

const firstOutcome = async (chain, fields = {}) => (await chain.execute({ prompt, ...fields })).attempts[0].outcome;
const statesOf = async (chain) => (await chain.health()).map(({ state }) => state);

test("a block is probed by one call every 15 minutes, and ends when the account is topped up", async () => {
  const probes: number[] = [];
  const turn = () => {
    probes.push((Date.now() - START) / MINUTE);
    return Date.now() < START + 40 * MINUTE ? { error: "billing" } : "Paid.";
  };
  const chain = failover([scriptedRuntime(turn, { id: "a" }), answers("b")]);
  await chain.execute({ prompt });
  expect((await chain.health())[0]).toMatchObject({ state: "blocked", probeAt: START + 15 * MINUTE });
  for (let minute = 1; minute <= 45; minute++) {
    vi.advanceTimersByTime(MINUTE);
    await Promise.all([1, 2, 3].map(() => chain.execute({ prompt })));
  }
  expect([probes.slice(0, 4), await statesOf(chain)]).toEqual([
    [0, 15, 30, 45],
    ["healthy", "healthy"],
  ]);
});

test("a block that an earlier release wrote is probed at once, and then like any other", async () => {
  const store = memoryStore();
  const records = JSON.parse(readFileSync(new URL("./fixtures/health-v1.json", import.meta.url), "utf8"));
  for (const [key, value] of Object.entries(records)) await store.compareAndSet(key, undefined, value);
  const options = { id: "b", endpoint: "https://api.example.com/v1", credential: { apiKey: "key-b" } };
  const chain = failover([scriptedRuntime([{ error: "billing" }, "Paid."], options), answers("c")], { store });
  expect([await statesOf(chain), await firstOutcome(chain), await firstOutcome(chain)]).toEqual([
    ["blocked", "healthy"],
    "failed",
    "skipped",
  ]);
  vi.advanceTimersByTime(15 * MINUTE);
  expect(await firstOutcome(chain)).toBe("succeeded");
});

test.each([
  [{ kind: "auth" }, 10_000],
  [{ kind: "billing" }, 10_000],
  [{ kind: "quota_exhausted", retryAt: START + 600 * MINUTE }, 15 * MINUTE],
])("weak evidence of %j cools for %i ms", async (error, waitMs) => {
  const chain = failover([fails("a", { ...error, evidence: "weak" }), answers("b")]);
  expect((await chain.execute({ prompt })).attempts[0].error.retryAt).toBe(error.retryAt ?? START + waitMs);
  expect((await chain.health())[0].retryAt).toBe(START + waitMs);
});

test("a caller's idleTimeoutMs cools nothing, however often", async () => {
  const chain = failover([scriptedRuntime([{ delayMs: 1000, text: "Slow." }], { id: "a" }), answers("b")]);
  for (const task of ["one", "two", "three", "four"]) {
    const pending = firstOutcome(chain, { prompt: task, idleTimeoutMs: 10 });
    await vi.advanceTimersByTimeAsync(1000);
    expect([await pending, await statesOf(chain)]).toEqual(["failed", ["healthy", "healthy"]]);
  }
});

describe("failures that nothing explains", () => {
  const UNREAD = { error: { kind: "invalid_request", evidence: "none" } };

  async function stateAfter(tasks: string, turn, backup = answers("b")) {
    const primary = scriptedRuntime((request) => (request.prompt === "!" ? "Fine." : turn), { id: "a" });
    const chain = failover([primary, backup]);
    for (const task of tasks) await chain.execute({ prompt: task }).catch(() => {});
    return (await statesOf(chain))[0];
  }

  test.each([UNREAD, { text: "" }])("cool a member at the third that another answers: %j", async (turn) => {
    expect([await stateAfter("xy", turn), await stateAfter("xyz", turn)]).toEqual(["healthy", "erroring"]);
  });

  test.each([
    ["are one request", "xxxx", UNREAD, undefined],
    ["have a success between them", "xy!z", UNREAD, undefined],
    ["the vendor lays on the request", "wxyz", { error: { kind: "invalid_request", evidence: "strong" } }, undefined],
    ["nobody else answers either", "wxyz", UNREAD, fails("b", "refused")],
  ])("cool nothing when they %s", async (_when, tasks, turn, backup) => {
    expect(await stateAfter(tasks, turn, backup)).toBe("healthy");
  });
});

describe("a store that is down", () => {
  function flakyStore(broken: string[]) {
    const inner = memoryStore();
    const call =
      (name) =>
      (...args) =>
        broken.includes(name) ? Promise.reject(new Error("Down.")) : inner[name](...args);
    return {
      inner,
      store: Object.fromEntries(["get", "compareAndSet", "delete", "list"].map((name) => [name, call(name)])),
    };
  }

  test.each([[["get", "compareAndSet"]], [["compareAndSet"]]])(
    "for %j leaves the process its own cooldowns, and gets them later",
    async (methods) => {
      const broken = [...methods];
      const { inner, store } = flakyStore(broken);
      const chain = failover([fails("a", "rate_limited"), answers("b")], { store });
      const outcomes = [];
      for (let run = 0; run < 50; run++) outcomes.push(await firstOutcome(chain));
      expect(outcomes.filter((outcome) => outcome === "failed")).toHaveLength(1);
      broken.length = 0;
      expect([await firstOutcome(chain), await listHealth(inner)]).toMatchObject(["skipped", [{ runtime: "a" }]]);
      await clearHealth(inner);
      expect(await firstOutcome(chain)).toBe("failed");
    },
  );

  test("does not take with it a cooldown from before, which still ends on time", async () => {
    const broken: string[] = [];
    const primary = scriptedRuntime([{ error: "rate_limited" }, "Back."], { id: "a" });
    const chain = failover([primary, answers("b")], { store: flakyStore(broken).store });
    await chain.execute({ prompt });
    broken.push("get", "compareAndSet");
    expect(await firstOutcome(chain)).toBe("skipped");
    vi.advanceTimersByTime(2 * MINUTE);
    expect(await firstOutcome(chain)).toBe("succeeded");
  });

  test("does not hold up an abort", async () => {
    const hang = () => new Promise(() => {});
    const chain = failover([answers("a")], { store: { get: hang, compareAndSet: hang, delete: hang, list: hang } });
    const controller = new AbortController();
    const ended = vi.fn();
    failureOf(chain.execute({ prompt, signal: controller.signal })).then(({ kind }) => ended(kind));
    await vi.advanceTimersByTimeAsync(50);
    controller.abort();
    await vi.advanceTimersByTimeAsync(150);
    expect(ended).toHaveBeenCalledWith("aborted");
  });
});

test.each([
  ["half a file", (text: string) => text.slice(0, 40)],
  ["a field of the wrong type", (text: string) => text.replace(/"retryAt":\d+/, '"retryAt":"soon"')],
  ["a newer version", (text: string) => text.replace('"version":1', '"version":2')],
])("one record that is %s disables no other, nor listing, nor a reset", async (_what, spoil) => {
  vi.useRealTimers();
  const dir = folder();
  const open = () => {
    const store = fileStore({ dir });
    return {
      store,
      chain: failover([fails("a", "rate_limited"), fails("b", "rate_limited"), answers("c")], { store }),
    };
  };
  await open().chain.execute({ prompt });
  const files = readdirSync(join(dir, "records-health")).map((name) => join(dir, "records-health", name));
  const path = files.find((file) => readFileSync(file, "utf8").includes('"runtime":"a"'));
  writeFileSync(path, spoil(readFileSync(path, "utf8")));

  const { store, chain } = open();
  const response = await chain.execute({ prompt });
  expect([outcomesOf(response), codesOf(response)]).toEqual([
    ["a failed", "b skipped", "c succeeded"],
    ["store_unavailable"],
  ]);
  expect(await statesOf(chain)).toEqual(["rate-limited", "rate-limited", "healthy"]);
  const unreadable = vi.fn();
  expect([await listHealth(store, unreadable), unreadable.mock.calls.length]).toMatchObject([[{ runtime: "b" }], 1]);
  expect(await clearHealth(store)).toBe(1);
  await chain.resetHealth();
  expect(await statesOf(chain)).toEqual(["healthy", "healthy", "healthy"]);
});
