import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { binaryOf, freePort, scratch } from "../../../../test/real/harness.ts";

/** A real redis-server on a free loopback port, which keeps its data over a `kill` and a `start`. */
export async function redisServer(...extraArgs: string[]) {
  const port = await freePort();
  const settings = { port, bind: "127.0.0.1", dir: scratch().root, save: "", appendonly: "yes", appendfsync: "always" };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let child: ChildProcess;

  async function start() {
    child = spawn(binaryOf("redis-server"), [...args, ...extraArgs], { stdio: ["ignore", "pipe", "inherit"] });
    let log = "";
    await new Promise((resolve, reject) => {
      child.once("exit", () => reject(new Error(`redis-server ended:\n${log}`)));
      child.stdout?.on("data", (chunk) => {
        log += chunk;
        if (/Ready to accept/i.test(log)) resolve(undefined);
      });
    });
  }

  async function kill() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }

  onTestFinished(kill);
  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    start,
    kill,
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
  };
}
