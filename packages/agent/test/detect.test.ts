import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { accountPool } from "@understudy/accounts";
import { createRegistry } from "@understudy/agent";
import { memoryStore } from "@understudy/core";
import { CATALOG, RUNTIME_IDS } from "@understudy/core/catalog";
import { expect, test, vi } from "vitest";
import { harnessConfig, machine, serve } from "./support/machine.ts";

const SIGNED_IN = `echo '{"loggedIn": true}'`;

test("a bare machine has all thirteen ids, and only openai_compat is there", async () => {
  machine();
  const reports = await createRegistry().detect();
  expect(reports.map(({ runtime }) => runtime)).toEqual(RUNTIME_IDS);
  expect(reports.filter(({ installed }) => installed).map(({ runtime }) => runtime)).toEqual(["openai_compat"]);
  expect(reports[0]).toMatchObject({
    ok: false,
    installCommand: "npm install -g @anthropic-ai/claude-code",
    apiKey: { variable: "ANTHROPIC_API_KEY" },
  });
  expect(reports.at(-1)).toMatchObject({ signedIn: false, message: expect.stringContaining("OPENAI_API_KEY") });
  expect(JSON.parse(JSON.stringify(reports))).toStrictEqual(reports);
});

test("reports the version against the verified one, and signed in, out or unknown", async () => {
  const { program, write } = machine();
  const path = program("claude", SIGNED_IN, { version: CATALOG.claude.verified });
  write("user/.claude/.credentials.json", "{}");
  program("codex", "", { version: "0.9.0" });
  program("copilot", "", { version: "100.0.0" });
  const registry = createRegistry();
  expect(await registry.status(" Claude-Code ")).toMatchObject({
    ok: true,
    path,
    versionMatch: "same",
    signedIn: true,
  });
  expect(await registry.status("codex")).toMatchObject({ ok: false, versionMatch: "older", signedIn: false });
  const copilot = await registry.status("copilot");
  expect([copilot.ok, copilot.versionMatch, copilot.signedIn]).toEqual([true, "newer", undefined]);
});

test("searches added folders and the home's install folders, unless the search is confined", async () => {
  const { program, root } = machine();
  const [added, local] = ["made-up-added", "made-up-local"];
  harnessConfig({ added: { binary: added, template: [] }, local: { binary: local, template: [] } });
  const paths = [program(added, "", { folder: "extra" }), program(local, "", { folder: "user/.local/bin" })];
  const found = (registry = createRegistry({ folders: [join(root, "extra")] })) =>
    Promise.all(["added", "local"].map(async (id) => (await registry.status(id)).path));
  expect(await found()).toEqual([undefined, undefined]);
  expect((await createRegistry().runtime("local").describe())[0]?.unavailable).toContain("not installed");
  vi.stubEnv("UNDERSTUDY_PATH", undefined);
  expect(await found()).toEqual(paths);
});

test("a hanging binary holds up no other, and is ended", async () => {
  const { program, write, root } = machine();
  program("claude", `echo $$ > ${root}/pid; exec sleep 600`, { version: "2.0.0" });
  write("user/.claude/.credentials.json", "{}");
  program("codex");
  const order: string[] = [];
  const [claude] = await createRegistry().detect({ timeoutMs: 4000, onResult: ({ runtime }) => order.push(runtime) });
  expect(order).toHaveLength(13);
  expect(order.at(-1)).toBe("claude");
  expect(claude).toMatchObject({ installed: true, version: "2.0.0", message: expect.stringContaining("no answer") });
  expect(claude?.signedIn).toBeUndefined();
  const pid = Number(readFileSync(join(root, "pid"), "utf8"));
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 10_000);
});

test("a warm cache starts no process; a refresh, a new login or a new binary does", async () => {
  const { program, write, starts } = machine();
  program("claude", SIGNED_IN);
  const registry = createRegistry();
  expect((await registry.status("claude")).signedIn).toBe(false);
  write("user/.claude/.credentials.json", "{}");
  const [first] = await Promise.all([registry.detect(), registry.detect()]);
  expect(first[0]?.signedIn).toBe(true);
  expect(await registry.detect()).toEqual(first);
  expect(starts()).toEqual(["claude --version", "claude auth status"]);
  await registry.detect({ refresh: true });
  expect(starts()).toHaveLength(3);
  program("claude", SIGNED_IN, { version: "3.0.0" });
  expect((await registry.status("claude")).version).toBe("3.0.0");
});

test("another process finds the cache warm through the store", async () => {
  const { program, starts } = machine();
  program("codex", "", { version: "0.5.0" });
  const script = `import { openHome } from "@understudy/agent/internal";
    console.log((await (await openHome()).registry.detect())[1].version);`;
  const run = () => promisify(execFile)(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
  expect([(await run()).stdout, (await run()).stdout]).toEqual(["0.5.0\n", "0.5.0\n"]);
  expect(starts()).toEqual(["codex --version"]);
});

test("opens a version 1 cache record, and probes again rather than read another version", async () => {
  machine().program("codex");
  const fixture = JSON.parse(readFileSync(new URL("./fixtures/discovery-v1.json", import.meta.url), "utf8"));
  const statusWith = (value: typeof fixture) => {
    const get = async (key: string) => (key.startsWith("discovery/") ? { key, value, version: "1" } : undefined);
    return createRegistry({ store: { ...memoryStore(), get } }).status("codex");
  };
  expect(await statusWith(fixture)).toMatchObject({ version: "0.177.3", signedIn: true });
  expect(await statusWith({ ...fixture, version: 2 })).toMatchObject({ version: "1.0.0", signedIn: false });
});

test("a broken store costs only the cache", async () => {
  machine().program("codex");
  vi.stubEnv("OPENAI_API_KEY", "dummy");
  const fail = () => Promise.reject(new Error("disk gone"));
  const store = { get: fail, compareAndSet: fail, delete: fail, list: fail };
  const report = await createRegistry({ store }).status("codex");
  expect(report).toMatchObject({ ok: true, version: "1.0.0", message: expect.stringContaining("disk gone") });
});

test("counts an account as a sign-in, and is cooling only once every account is", async () => {
  machine();
  const server = await serve(({ apiKey }) =>
    apiKey === "key-one" || server.requests.length > 2
      ? { error: { kind: "rate_limited", retryAfterMs: apiKey === "key-one" ? 3_600_000 : 7_200_000 } }
      : "ok",
  );
  const accounts = accountPool({ accounts: ["one", "two"].map((id) => ({ id, apiKey: `key-${id}` })) });
  const registry = createRegistry({ accounts, runtimes: { anthropic_api: { baseUrl: server.url } } });
  const chain = await registry.chain(["anthropic_api"]);
  expect((await chain.execute({ prompt: "hi" })).account).toBe("two");
  const partly = await registry.status("anthropic_api");
  expect(partly).toMatchObject({ ok: true, signedIn: true, health: [{ account: "one", state: "rate-limited" }] });
  expect(partly.coolingUntil).toBeUndefined();
  await expect(chain.execute({ prompt: "hi" })).rejects.toMatchObject({ kind: "exhausted" });
  expect(await registry.status("anthropic_api")).toMatchObject({ ok: false, coolingUntil: partly.health[0]?.retryAt });
});

test("an abort rejects at once", async () => {
  machine().program("codex", "sleep 1", { version: "" });
  const controller = new AbortController();
  const detecting = createRegistry().detect({ signal: controller.signal, onResult: () => controller.abort("enough") });
  await expect(detecting).rejects.toBe("enough");
});
