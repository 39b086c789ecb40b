// 10,000 runs in one process, on each kind of runtime. A fifth of them are aborted, and the rest fail over.

import { getEventListeners } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { inFreshProcess } from "./lib/index.mjs";

const RUNS = 10_000;
/** By then the caches are full and the hot code is compiled. */
const WARM_RUNS = 2000;
const WIDTH = 4;
/** Idle connections close after the scripted server's 60 s, and the watchdog after 5 s. Until then they look like leaks. */
const SETTLE_MS = { HTTP: 62_000, "child process": 6000 };

async function holdings(signal, temporary) {
  await delay(300);
  globalThis.gc();
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ").filter(Boolean);
  const listeners = process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0);
  return {
    heapMb: process.memoryUsage().heapUsed / 1e6,
    timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
    listeners: listeners + getEventListeners(signal, "abort").length,
    descriptors: readdirSync("/proc/self/fd").length,
    processes: children.length,
    files: readdirSync(temporary).length,
  };
}

export async function endure(kind) {
  const { defineChain } = await import("@understudy/core");
  const { failover } = await import("@understudy/failover");
  const { openaiCompat } = await import("@understudy/runtime-openai-compat");
  const { scriptedServer } = await import("@understudy/testing");
  const { echoCli, failing } = await import("./lib/subjects.mjs");
  const [cwd, temporary] = [mkdtempSync(join(tmpdir(), "endurance-")), mkdtempSync(join(tmpdir(), "endurance-"))];
  process.env.TMPDIR = temporary;
  const server = await scriptedServer(["ok"]);
  const last = kind === "HTTP" ? openaiCompat({ baseUrl: `${server.url}/v1`, model: "m" }) : echoCli();
  const members = [{ runtime: failing("first") }, { runtime: last }];
  // Starting git for every run would take most of the time, so most runs scan the folder instead.
  const onGit = failover(members, { allowTextOnly: true });
  const scanning = defineChain({ id: "scanning", members: () => members, allowTextOnly: true });
  const { signal } = new AbortController();

  async function one(index) {
    const run = (index % 21 === 0 ? onGit : scanning).stream({
      prompt: "Go.",
      cwd,
      permission: "full-access",
      signal,
      timeoutMs: 60_000,
      idleTimeoutMs: 60_000,
    });
    for await (const event of run) {
      if (index % 5 === 0 && event.type === "attempt-start" && event.runtime === last.id) setTimeout(run.abort, 1);
    }
  }

  async function play(from, to) {
    for (let index = from; index < to; index += WIDTH) {
      const outcomes = await Promise.allSettled(Array.from({ length: WIDTH }, (_, offset) => one(index + offset)));
      const failure = outcomes.find(({ reason }) => reason && reason.kind !== "aborted");
      if (failure) throw failure.reason;
      server.play(["ok"]);
    }
    await delay(SETTLE_MS[kind]);
    return holdings(signal, temporary);
  }

  const result = { warm: await play(0, WARM_RUNS), end: await play(WARM_RUNS, RUNS) };
  for (const folder of [cwd, temporary]) rmSync(folder, { recursive: true });
  return result;
}

export default async function () {
  const rows = [];
  for (const kind of ["HTTP", "child process"]) {
    const { warm, end } = await inFreshProcess(import.meta.url, "endure", [kind]);
    const { heapMb, ...counts } = end;
    const gained = Object.keys(counts).map((name) => [name, Math.max(0, end[name] - warm[name])]);
    rows.push(
      {
        name: `${kind}: heap after 10,000 runs`,
        value: heapMb,
        baseline: warm.heapMb,
        against: "after 2,000",
        unit: "MB",
        atMost: 1.1,
      },
      {
        name: `${kind}: leaked`,
        value: gained.reduce((sum, [, count]) => sum + count, 0),
        unit: "handles",
        atMost: 0,
        note: gained.map(([name, count]) => `${count} ${name}`).join(", "),
      },
    );
  }
  return rows;
}
