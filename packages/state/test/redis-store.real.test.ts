import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { type RedisStoreOptions, redisStore } from "@understudy/state/redis";
import { storeConformance } from "@understudy/testing";
import { createClient } from "redis";
import { describe, expect, onTestFinished, test } from "vitest";
import { blockEventLoop } from "../../../test/block-event-loop.ts";
import { checkAwkwardKeys } from "./support/awkward-keys.ts";
import { redisServer } from "./support/redis-server.ts";

function open(options: RedisStoreOptions) {
  const store = redisStore(options);
  onTestFinished(() => store.close());
  return store;
}

async function connect(url: string) {
  const client = createClient({ url }).on("error", () => {});
  onTestFinished(() => client.destroy());
  return client.connect();
}

const WAYS = {
  url: async (url: string) => ({ url }),
  client: async (url: string) => ({ client: await connect(url) }),
};

describe.each(Object.entries(WAYS))("with a %s", (_, optionsFor) => {
  const fresh = async () => open({ ...(await optionsFor((await redisServer()).url)), prefix: `[${randomUUID()}]*` });
  for (const check of storeConformance(fresh)) test(check.name, () => check.run());

  test("keys are any text", async () => checkAwkwardKeys(await fresh()));

  test("rejects while Redis is dead, and works again once it has restarted", async () => {
    const server = await redisServer();
    const store = open({ ...(await optionsFor(server.url)), timeoutMs: 500 });
    await expect.poll(() => store.compareAndSet("a", undefined, 1), { timeout: 10_000 }).toBe(true);
    const before = await store.get("a");
    await server.kill();
    await expect(store.get("a")).rejects.toThrow("cannot be reached");
    await server.start();
    await expect.poll(() => store.get("a"), { timeout: 20_000 }).toEqual(before);
    expect(await store.compareAndSet("a", before?.version, 2)).toBe(true);
  });

  test("rejects every call while Redis is silent, and recovers", async () => {
    const server = await redisServer();
    const store = open({ ...(await optionsFor(server.url)), timeoutMs: 300 });
    server.pause();
    const calls = Array.from({ length: 200 }, () => store.get("a").catch((error) => error.message));
    for (const message of await Promise.all(calls)) expect(message).toContain("no answer within 300 ms");
    server.resume();
    await expect.poll(() => store.list(""), { timeout: 20_000 }).toEqual([]);
  });
});

test("the time that this process was busy while it connected is not Redis's silence", async () => {
  const store = open({ url: (await redisServer()).url });
  await store.get("loads the library");
  await store.close();
  const written = store.compareAndSet("a", undefined, 1);
  setImmediate(blockEventLoop, 2100);
  expect(await written).toBe(true);
});

test("opens the first format", async () => {
  const { url } = await redisServer();
  await (await connect(url)).mSet(JSON.parse(readFileSync(new URL("fixtures/redis-v1.json", import.meta.url), "utf8")));
  const store = open({ url });
  const record = { key: "health/Example key/é", value: { count: 3 }, version: "6f1c0a52-3d0e-4c57-9d3b-0f6a1f1f4b11" };
  expect(await store.list("health/")).toEqual([record]);
  expect(await store.compareAndSet(record.key, record.version, 4)).toBe(true);
});

test.each([
  ["{", "is not a valid state record"],
  ['{"format":2}', "has format 2"],
])("a record holding %s is named and preserved", async (text, reason) => {
  const { url } = await redisServer();
  const client = await connect(url);
  await client.set("understudy:a", text);
  const store = open({ url });
  const calls = [
    store.get("a"),
    store.list(""),
    store.delete("a"),
    store.compareAndSet("a", undefined, 1),
    store.compareAndSet("a", "v", 1),
  ];
  for (const message of await Promise.all(calls.map((call) => call.catch((error) => error.message)))) {
    expect(message).toContain(`understudy:a ${reason}`);
  }
  expect(await client.get("understudy:a")).toBe(text);
});

test("lists past one page, and not a store whose prefix extends its own", async () => {
  const { url } = await redisServer("--appendonly", "no");
  const store = open({ url, prefix: "app:", timeoutMs: 30_000 });
  await Promise.all(Array.from({ length: 2500 }, (_, index) => store.compareAndSet(`k${index}`, undefined, index)));
  await open({ url, prefix: "app:k" }).compareAndSet("k-other", undefined, 0);
  expect(await store.list("k")).toHaveLength(2500);
});

test("the first call after a restart that it slept through succeeds", async () => {
  const server = await redisServer();
  const store = open({ url: server.url });
  await store.compareAndSet("a", undefined, 1);
  await server.kill();
  await server.start();
  expect((await store.get("a"))?.value).toBe(1);
});

test("a full Redis refuses writes and still serves reads", async () => {
  const { url } = await redisServer();
  const store = open({ url });
  await store.compareAndSet("a", undefined, 1);
  await (await connect(url)).configSet("maxmemory", "1");
  await expect(store.compareAndSet("b", undefined, 1)).rejects.toThrow(/refused EVAL.*OOM/);
  expect((await store.get("a"))?.value).toBe(1);
});

test("signs in, and keeps a wrong password out of its errors", async () => {
  const { url } = await redisServer("--requirepass", "right-password");
  const error = await open({ url: url.replace("//", "//:wrong-password@") })
    .get("a")
    .catch((thrown) => thrown);
  expect(error.message).toContain("WRONGPASS");
  expect(error.message).not.toContain("wrong-password");
  expect(await open({ url: url.replace("//", "//:right-password@") }).compareAndSet("a", undefined, 1)).toBe(true);
});

test.each(["up", "silent", "dead"])(
  "a process that never closes the store gets its answer and exits: Redis %s",
  async (state) => {
    const server = await redisServer();
    if (state === "silent") server.pause();
    if (state === "dead") await server.kill();
    const script = `const { redisStore } = await import(${JSON.stringify(new URL("../src/redis/index.ts", import.meta.url).href)});
    console.log(await redisStore({ url: "${server.url}" }).compareAndSet("a", undefined, 1).catch(() => "rejected"));`;
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ["--import", "tsx", "--input-type=module", "-e", script],
      { timeout: 60_000 },
    );
    expect(stdout).toContain(state === "up" ? "true" : "rejected");
  },
);
