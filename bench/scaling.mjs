// Ten times the usual input, in each direction: time and memory may grow no faster than it does.
import { tmpdir } from "node:os";
import { measure, tenfoldRows } from "./lib/index.mjs";

/** The usual size of each, and how many times one sample repeats the work. */
const DIMENSIONS = {
  "prompt characters, through a child process": [100_000, 20],
  "output chunks": [10_000, 20],
  "history messages, through a child process": [200, 20],
  "chain members, each handing over": [3, 200],
  "concurrent runs": [100, 10],
};

async function workFor(dimension, size) {
  const { failover } = await import("@understudy/failover");
  const { echoCli, failing, streaming } = await import("./lib/subjects.mjs");
  const read = async (agent, request) => {
    for await (const event of agent.stream({ prompt: "Go.", ...request }))
      if (event.error) throw new Error(event.error.message);
  };
  const throughCli = (request) => {
    const agent = echoCli();
    return () => read(agent, { ...request, cwd: tmpdir(), permission: "full-access" });
  };
  const chainOf = (failures, chunks) =>
    failover([...Array.from({ length: failures }, (_, index) => failing(`m${index}`)), streaming("last", chunks)]);
  const repeated = (agent, width) => () => Promise.all(Array.from({ length: width }, () => read(agent)));
  const message = (_, index) => ({ role: index % 2 ? "assistant" : "user", text: "some words ".repeat(50) });
  return {
    prompt: () => throughCli({ prompt: "some words\n".repeat(size / 11) }),
    output: () => repeated(chainOf(1, size), 1),
    history: () => throughCli({ history: Array.from({ length: size }, message) }),
    chain: () => repeated(chainOf(size - 1), 1),
    concurrent: () => repeated(chainOf(1), size),
  }[dimension.split(" ")[0]]();
}

export async function sample(dimension, size, repeats) {
  const work = await workFor(dimension, size);
  const startMb = process.memoryUsage().rss / 1e6;
  await work();
  const { cpuMs } = await measure(async () => {
    for (let count = 0; count < repeats; count++) await work();
  });
  return { cpuMs: cpuMs / repeats, addedMb: process.resourceUsage().maxRSS / 1000 - startMb };
}

const MEASURES = [
  { key: "cpuMs", label: "CPU" },
  { key: "addedMb", label: "peak memory added", unit: "MB" },
];

export default function () {
  return tenfoldRows(import.meta.url, DIMENSIONS, MEASURES, 10);
}
