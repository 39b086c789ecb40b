// What the safe defaults cost: a turn with no option set, against the same turn on the last release without them.
//
// UNDERSTUDY_BENCH_CLIS=claude,codex picks CLIs.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cache, PINNED_CLIS } from "../scripts/real/paths.mjs";
import { root } from "../scripts/workspace.mjs";
import { AS_HOSTED } from "./lib/clis.mjs";
import { median } from "./lib/compare.mjs";
import { compare, measure } from "./lib/index.mjs";

export const needs = "clis";

const RELEASE = "7c498d3";
const released = join(cache, `release-${RELEASE}`);
const entryOf = (checkout, name) => join(checkout, "packages", name, "dist/index.js");

export function prepare() {
  if (existsSync(entryOf(released, "cli"))) return;
  rmSync(released, { recursive: true, force: true });
  mkdirSync(released, { recursive: true });
  const input = execFileSync("git", ["archive", RELEASE], { cwd: root, maxBuffer: 2 ** 28 });
  execFileSync("tar", ["-x"], { cwd: released, input });
  // Without a repository of its own, its build would take this one's ignore rules for its own.
  execFileSync("git", ["init", "-q"], { cwd: released });
  execFileSync("npm", ["run", "build"], { cwd: released, stdio: ["ignore", 2, 2] });
}

export default async function defaultsBenchmark() {
  const { UNDERSTUDY_BENCH_CLIS: clis = Object.keys(PINNED_CLIS).join() } = process.env;
  const { scriptedServer } = await import("@understudy/testing");
  const server = await scriptedServer(["Done."]);
  const rows = [];
  for (const cli of clis.split(",")) {
    const contenders = { before: await turnOn(released, cli, server), now: await turnOn(root, cli, server) };
    const { before, now } = await compare(contenders, { rounds: 9, warmups: 1 });
    rows.push({ name: `${cli}, a default turn`, value: now.ms, baseline: before.ms, against: RELEASE, atMost: 1.3 });
  }
  await server.close();
  const value = median(rows.map((row) => row.value / row.baseline));
  return [...rows, { name: "the median CLI", value, baseline: 1, unit: "x", against: RELEASE, atMost: 1.15 }];
}

/** A turn of one request in a repository. One with a command would flatter the sandbox, which starts only once. */
async function turnOn(checkout, cli, { url }) {
  const load = (name) => import(pathToFileURL(entryOf(checkout, name)));
  const [bespoke, { genericCli }] = await Promise.all([load("runtime-bespoke"), load("runtime-cli-generic")]);
  const options = { baseUrl: url, apiKey: "dummy-bench-key" };
  const runtime = bespoke[cli]?.(options) ?? genericCli(cli, { model: "scripted", entry: AS_HOSTED[cli], ...options });
  const cwd = mkdtempSync(join(homedir(), "folder-"));
  execFileSync("git", ["init", "-q"], { cwd });
  async function answer() {
    const { text } = await runtime.execute({ prompt: "Do it.", cwd });
    if (text !== "Done.") throw new Error(`The turn answered ${JSON.stringify(text)}.`);
  }
  return async () => ({ ms: (await measure(answer)).wallMs });
}
