// One worker. Start as many as you like, on any machine that reaches the same Redis and the jobs' folders.
import { failover } from "@understudy/failover";
import { claude, codex } from "@understudy/runtime-bespoke";
import { redisStore } from "@understudy/state/redis";
import { UnrecoverableError, Worker } from "bullmq";
import { scriptedAgent } from "./scripted.mjs";

const url = process.env.REDIS_URL ?? "redis://127.0.0.1:6379";
const members = process.argv.includes("--real") ? [claude(), codex()] : [scriptedAgent()];
const agent = failover(members, { store: redisStore({ url }) });

async function work({ id, data: { prompt, cwd } }) {
  console.log(`Worker ${process.pid} takes job ${id}.`);
  try {
    // The id is all that it takes: whoever gets this job next is told what was done, within the same $5.
    const { text } = await agent.execute({ prompt, cwd, runId: id, maxCostUsd: 5 });
    return text;
  } catch (error) {
    throw ["invalid_request", "budget_exceeded"].includes(error.kind) ? new UnrecoverableError(error.message) : error;
  }
}

// BullMQ gives a job to another worker when the lock of its own has lapsed.
const worker = new Worker("agent-tasks", work, { connection: { url }, lockDuration: 10_000, stalledInterval: 5000 });
process.once("SIGTERM", () => worker.close());
