import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { redisServer } from "../../../packages/state/test/support/redis-server.ts";

const main = fileURLToPath(new URL("../main.mjs", import.meta.url));

test("a worker is killed mid-task, and another finishes the job without repeating a step", async () => {
  const { url } = await redisServer();
  const { stdout } = await promisify(execFile)(process.execPath, [main], { env: { ...process.env, REDIS_URL: url } });
  const killed = /Killed worker (\d+)/.exec(stdout)?.[1];
  expect(stdout).toMatch(
    new RegExp(
      `Released\\. I did: deploy\\.\nback-up by ${killed}\nmigrate by ${killed}\ndeploy by (?!${killed}\\b)\\d+\n$`,
    ),
  );
});
