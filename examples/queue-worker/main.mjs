// Adds one job, kills the worker that has it after two of its three steps, and lets another finish it.
import { fork } from "node:child_process";
import { on } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Queue, QueueEvents } from "bullmq";

const url = process.env.REDIS_URL;
if (!url) {
  console.error("Start a Redis, and set REDIS_URL, as in REDIS_URL=redis://127.0.0.1:6379.");
  process.exit(2);
}

const cwd = mkdtempSync(join(tmpdir(), "queue-worker-"));
const workers = [];
const startWorker = () => workers[workers.push(fork(new URL("./worker.mjs", import.meta.url), [])) - 1];
process.on("exit", () => {
  for (const worker of workers) worker.kill("SIGKILL");
  rmSync(cwd, { recursive: true, force: true });
});

const queue = new Queue("agent-tasks", { connection: { url } });
const events = new QueueEvents("agent-tasks", { connection: { url } });
// BullMQ's own ids start again at 1 when a queue is emptied, and a run's id must never come back.
const options = { jobId: crypto.randomUUID(), attempts: 3, backoff: { type: "exponential", delay: 30_000 } };
const job = await queue.add("release", { prompt: "Back up, migrate and deploy.", cwd }, options);

const first = startWorker();
for await (const [step] of on(first, "message")) if (step === "migrate") break;
first.kill("SIGKILL");
console.log(`Killed worker ${first.pid}. Its lease lapses within 20 s.`);
startWorker();

console.log(await job.waitUntilFinished(events));
console.log(readFileSync(join(cwd, "release.log"), "utf8").trim());
process.exit(0);
