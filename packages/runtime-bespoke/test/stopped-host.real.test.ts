import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { failover } from "@understudy/failover";
import { fileStore } from "@understudy/state/file";
import { scriptedRuntime } from "@understudy/testing";
import { expect, test, vi } from "vitest";
import { leftoverProcesses, scratch } from "../../../test/real/harness.ts";
import { quickAnd } from "../../../test/real/matrix.ts";
import { API_KEY, serve } from "./live.ts";
import { startHost } from "./start-host.ts";

const SLOWLY = { timeout: 120_000, interval: 100 };

/** A durable run in another process, whose model asks for one command. */
async function hostRunning(id: string, shell: string, { keepAliveMs = 0, neverApproves = false } = {}) {
  const { home, outside: dir, workspace: cwd } = scratch();
  vi.stubEnv("HOME", home);
  const server = await serve([{ call: { shell } }, "Done."]);
  const [store, request] = [fileStore({ dir }), { prompt: "Work.", cwd, runId: "job" }];
  const options = { baseUrl: server.url, apiKey: API_KEY, keepAliveMs };
  return { ...startHost({ id, options, request, dir, neverApproves }), store, request, cwd };
}

test.each([
  { id: "claude", keepAliveMs: 0, workMs: 19_000 },
  { id: "codex", keepAliveMs: 60_000, workMs: 0 },
])("when its host is stopped, $id ends before the next holder begins", async ({ id, keepAliveMs, workMs }) => {
  const loop = "while :; do echo x >> beats; sleep 0.1; done";
  const { host, outcome, store, request, cwd } = await hostRunning(id, loop, { keepAliveMs });
  const beats = () => readFileSync(join(cwd, "beats"), "utf8").length;
  await vi.waitUntil(() => existsSync(join(cwd, "beats")), SLOWLY);
  // While its host renews the lease, it works on past the first deadline.
  await delay(workMs);
  const before = beats();
  await vi.waitUntil(() => beats() > before, { timeout: 10_000 });
  host.kill("SIGSTOP");

  let beatsAtStart = 0;
  const next = scriptedRuntime(() => {
    beatsAtStart = beats();
    return { delayMs: 1000, text: "Taken over." };
  });
  await failover([next], { store }).execute(request);
  expect(beats()).toBe(beatsAtStart);
  // The host has the folder among its arguments.
  expect((await leftoverProcesses(cwd)).filter((line) => !line.includes("turn-host"))).toEqual([]);

  host.kill("SIGCONT");
  expect(await outcome).toMatchObject({ kind: "unavailable", message: expect.stringContaining("lease") });
  expect((await failover([next], { store }).execute(request)).text).toBe("Taken over.");
});

/** Kills the host once its journal has an entry of this type, and gives the calls that the next agent is told of. */
async function toldAfterKill({ host, outcome, store, request }, entryType: string) {
  await vi.waitUntil(async () => JSON.stringify(await store.list("journal/")).includes(`"${entryType}"`), SLOWLY);
  host.kill("SIGKILL");
  await outcome;
  // Spares the wait for it to lapse.
  for (const { key } of await store.list("lease/")) await store.delete(key);
  const next = scriptedRuntime(["Done."]);
  await failover([next], { store }).execute(request);
  return next.requests[0].prompt.match(/^- \[.*/gm);
}

test.each(quickAnd("kimi"))(
  "a command of %s that waited for approval when its host was killed is told as not run",
  async (id) => {
    const run = await hostRunning(id, "touch deployed", { neverApproves: true });
    expect(await toldAfterKill(run, "approval-request")).toEqual([expect.stringMatching(/NOT RUN.*touch deployed/)]);
    expect(existsSync(join(run.cwd, "deployed"))).toBe(false);
  },
);

test.each(quickAnd("opencode"))(
  "a command of %s that was running when its host was killed is told as unfinished",
  async (id) => {
    const run = await hostRunning(id, "touch begun; sleep 600");
    await vi.waitUntil(() => existsSync(join(run.cwd, "begun")), SLOWLY);
    expect(await toldAfterKill(run, "tool-call")).toEqual([expect.stringMatching(/UNFINISHED.*touch begun/)]);
  },
);
