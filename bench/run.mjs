// Runs every benchmark in this folder, or those named: `npm run bench -- failover`.
//
// A benchmark does nothing on import. Its default export returns rows of
// `{ name, value, unit?, baseline?, against?, atMost?, note? }`. With `export const needs = "clis"` it gets the pinned
// agent CLIs, a scrubbed environment and loopback as its only network; an exported `prepare()` runs before that.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { basename, join } from "node:path";
import { installAgentClis } from "../scripts/real/install.mjs";
import { runIsolated } from "../scripts/real/isolate.mjs";
import { cache } from "../scripts/real/paths.mjs";
import { inFreshProcess } from "./lib/fresh-process.mjs";
import { formatRow, judge } from "./lib/rows.mjs";

const available = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".mjs") && file !== "run.mjs")
  .map((file) => basename(file, ".mjs"));
const named = process.argv.slice(2).map((name) => basename(name, ".mjs"));
const unknown = named.filter((name) => !available.includes(name));
if (unknown.length > 0) {
  console.error(`No benchmark is called ${unknown.join(", ")}. Choose from: ${available.join(", ")}.`);
  process.exit(2);
}

async function run(name) {
  const url = new URL(`${name}.mjs`, import.meta.url);
  const { needs, prepare } = await import(url);
  const needsClis = needs === "clis";
  if (needsClis) installAgentClis();
  await prepare?.();
  const machine = { cpu: cpus()[0]?.model, cores: availableParallelism(), load: loadavg()[0], node: process.version };
  const returned = await inFreshProcess(url, "default", [], needsClis ? { launch: runIsolated } : {});
  if (!Array.isArray(returned) || returned.length === 0) throw new Error(`${name} returned no rows.`);
  const rows = returned.map(judge);
  mkdirSync(join(cache, "bench"), { recursive: true });
  const result = { benchmark: name, date: new Date().toISOString(), machine, rows };
  writeFileSync(join(cache, "bench", `${name}.json`), `${JSON.stringify(result, null, 2)}\n`);
  return rows;
}

const problems = [];
for (const name of named.length > 0 ? named : available) {
  console.log(name);
  try {
    const rows = await run(name);
    for (const row of rows) console.log(formatRow(row));
    problems.push(...rows.filter((row) => row.missed).map((row) => `${name} missed its target: ${row.name}`));
  } catch (error) {
    problems.push(`${name} could not run: ${error.message}`);
  }
}
console.log(`\n${problems.join("\n") || "Every target was met."}\nThe figures are in .cache/bench.`);
if (problems.length > 0) process.exitCode = 1;
