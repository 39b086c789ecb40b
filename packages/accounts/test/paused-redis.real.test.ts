import { accountPool, rotate } from "@understudy/accounts";
import { redisStore } from "@understudy/state/redis";
import { scriptedRuntime } from "@understudy/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { redisServer } from "../../state/test/support/redis-server.ts";

test.each([
  ["reading health", "get", "health/"],
  ["reserving", "compareAndSet", ""],
  ["answering", undefined, ""],
])(
  "an abort does not wait for a Redis that was paused while %s, and leaves nothing reserved",
  async (_when, method, prefix) => {
    const server = await redisServer();
    // Longer than the test may take, so an abort that waited for a reply would never end.
    const redis = redisStore({ url: server.url, timeoutMs: 3_600_000 });
    onTestFinished(() => redis.close());
    await redis.get("warm");
    const controller = new AbortController();
    function pauseAndAbort() {
      if (controller.signal.aborted) return;
      server.pause();
      controller.abort();
    }
    const store = { ...redis };
    if (method) {
      store[method] = (key, ...rest) => {
        if (key.startsWith(prefix)) pauseAndAbort();
        return redis[method](key, ...rest);
      };
    }
    const accounts = accountPool({
      store,
      accounts: [{ id: "a", provider: "openai", apiKey: "key-0123456789" }],
      tenantBudgetsUsd: { capped: 5 },
    });
    const answer = () => {
      pauseAndAbort();
      return { delayMs: 60_000, text: "Late." };
    };
    const run = rotate(scriptedRuntime(answer, { provider: "openai" }), { accounts }).stream({
      prompt: "Hi",
      tenant: "capped",
      signal: controller.signal,
    });
    const warnings = [];
    const read = async () => {
      for await (const event of run) if (event.type === "warning") warnings.push(event.code);
    };
    await expect(read()).rejects.toMatchObject({ kind: "aborted" });
    expect(warnings).not.toContain("store_unavailable");

    server.resume();
    await vi.waitFor(async () => expect((await accounts.tenantBudget("capped")).reservedUsd).toBe(0), 30_000);
  },
);
