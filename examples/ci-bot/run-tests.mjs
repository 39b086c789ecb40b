import { spawn } from "node:child_process";
import { once } from "node:events";

const KEPT_CHARACTERS = 8000;

/** The tests run code that an agent wrote, so they are not handed the keys. */
function environment() {
  const isSecret = (name) => /KEY|TOKEN|SECRET|PASSWORD|^REDIS_URL$/i.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSecret(name)));
}

/** Runs `command` in a process group of its own, which ends with it or with `signal`. */
export async function runTests([file, ...args], cwd, signal) {
  signal.throwIfAborted();
  const child = spawn(file, args, { cwd, env: environment(), detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
    });
  }
  function killGroup() {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has already gone.
    }
  }
  child.on("exit", killGroup);
  signal.addEventListener("abort", killGroup);
  const [code] = await once(child, "close", { signal }).finally(() => signal.removeEventListener("abort", killGroup));
  return { passed: code === 0, output };
}
