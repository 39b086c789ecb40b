// How long after a provider's error the next member of a chain starts, on each real CLI. Beside it: when the fallback,
// itself a real CLI, makes its first model request, and how long the failing CLI takes to give up when left alone.
//
// UNDERSTUDY_BENCH_CLIS=claude,codex picks CLIs. UNDERSTUDY_BENCH_CAP_MS is how long a CLI is left alone (default 3000).
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { STOCK_CLIS } from "../test/real/stock-clis.mjs";
import { fallbackFor, runtimeFor } from "./lib/clis.mjs";
import { compare } from "./lib/index.mjs";

export const needs = "clis";

const TARGET_MS = 500;
const API_KEY = "dummy-bench-key";
const PROMPT = "Say hello.";
const ANSWER = "Hello from the fallback.";

const FAILURES = [
  { label: "429", error: { kind: "rate_limited", retryAfterMs: 7000 }, kind: "rate_limited" },
  { label: "500", error: "server_error", kind: "overloaded" },
  { label: "401", error: "auth", kind: "auth" },
];
// Claude reports this limit only to a subscription's token.
const USAGE_LIMIT = { label: "usage limit", error: "usage_limit", kind: "quota_exhausted", oauthToken: "dummy-token" };

export default async function failoverBenchmark() {
  const { UNDERSTUDY_BENCH_CLIS: only, UNDERSTUDY_BENCH_CAP_MS: cap = 3000 } = process.env;
  const rows = [];
  for (const cli of only?.split(",") ?? Object.keys(STOCK_CLIS)) {
    const failures = cli === "claude" ? [...FAILURES, USAGE_LIMIT] : FAILURES;
    const contenders = failures.map((failure) => [failure.label, () => timeFailover(cli, failure)]);
    const results = await compare(Object.fromEntries(contenders), { rounds: 2 });
    // Together, since these mostly sleep.
    const timesAlone = await Promise.all(failures.map((failure) => timeAlone(cli, failure, Number(cap))));
    for (const [index, failure] of failures.entries()) {
      const { toStartMs, toRequestMs } = results[failure.label];
      const aloneMs = timesAlone[index];
      const alone = aloneMs === undefined ? `is still going after ${cap} ms` : `ends after ${Math.round(aloneMs)} ms`;
      const note = `${fallbackFor(cli)} asks its model after ${Math.round(toRequestMs)} ms; alone, ${cli} ${alone}`;
      rows.push({ name: `${cli}, ${failure.label}`, value: toStartMs, atMost: TARGET_MS, note, toRequestMs, aloneMs });
    }
  }
  return rows;
}

async function timeFailover(cli, { label, error, kind, oauthToken }) {
  const { scriptedServer } = await import("@understudy/testing");
  const { failover } = await import("@understudy/failover");
  const [failing, healthy] = await Promise.all([scriptedServer([{ error }]), scriptedServer([ANSWER])]);
  try {
    const chain = failover([
      await runtimeFor(cli, failing.url, API_KEY),
      await runtimeFor(fallbackFor(cli), healthy.url, API_KEY),
    ]);
    const credentials = oauthToken && { anthropic: { oauthToken }, openai: { apiKey: API_KEY } };
    const run = chain.stream({ prompt: PROMPT, cwd: newFolder(), credentials, timeoutMs: 120_000 });
    let startedAt;
    for await (const event of run) if (event.type === "attempt-start") startedAt = now();

    // A fast switch for the wrong reason is no result.
    const { text, attempts } = await run.response;
    if (text !== ANSWER || attempts[0].error?.kind !== kind || failing.requests.length === 0) {
      throw new Error(`${cli} did not fail over on its ${label} with ${kind}: ${JSON.stringify(attempts)}`);
    }
    const { repliedAt } = failing.requests[0];
    return { toStartMs: startedAt - repliedAt, toRequestMs: healthy.requests[0].receivedAt - repliedAt };
  } finally {
    await Promise.all([failing.close(), healthy.close()]);
  }
}

/** From the first error to the stock CLI's exit; `undefined` when it is still running at the cap. */
async function timeAlone(cli, { error, oauthToken }, capMs) {
  const { scriptedServer } = await import("@understudy/testing");
  const server = await scriptedServer([{ error }]);
  const home = newFolder();
  const { args, env, input } = STOCK_CLIS[cli]({ url: server.url, apiKey: API_KEY, home, prompt: PROMPT });
  const login = oauthToken && { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: oauthToken };
  const child = spawn(cli, args, {
    cwd: newFolder(),
    env: { PATH: process.env.PATH, HOME: home, ...env, ...login },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  child.stdin.end(input);
  const exited = once(child, "exit").then(now);
  try {
    await Promise.race([server.nextRequest(), exited]);
    if (server.requests.length === 0) throw new Error(`The stock ${cli} ended without asking its model.`);
    const endedAt = await Promise.race([exited, setTimeout(capMs)]);
    return endedAt && endedAt - server.requests[0].repliedAt;
  } finally {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    await Promise.all([exited, server.close()]);
  }
}

/** Inside the scratch home, which the runner removes. */
function newFolder() {
  return mkdtempSync(join(homedir(), "folder-"));
}

function now() {
  return performance.timeOrigin + performance.now();
}
