import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const MS_PER_TICK = 10;

/**
 * What `work` costs: `wallMs`, this process's `cpuMs` (user and system), and `childCpuMs`, that of the child processes
 * that ended meanwhile. The last is counted in steps of 10 ms, and is NaN outside Linux.
 */
export async function measure(work) {
  const children = childCpuMs();
  const cpu = process.cpuUsage();
  const start = performance.now();
  await work();
  const wallMs = performance.now() - start;
  const { user, system } = process.cpuUsage(cpu);
  return { wallMs, cpuMs: (user + system) / 1000, childCpuMs: childCpuMs() - children };
}

/** The `wallMs` and `cpuMs` of a whole command, which must succeed. `options` are `spawn`'s, plus `input`. */
export async function measureCommand(file, args, { input, ...options } = {}) {
  const { wallMs, childCpuMs: cpuMs } = await measure(async () => {
    const child = spawn(file, args, { stdio: [input === undefined ? "ignore" : "pipe", "ignore", "pipe"], ...options });
    child.stdin?.end(input);
    const [stderr, [code, signal]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    if (code !== 0) throw new Error(`${file} ended with ${code ?? signal}: ${stderr.slice(-2000)}`);
  });
  return { wallMs, cpuMs };
}

function childCpuMs() {
  if (!existsSync("/proc/self/stat")) return Number.NaN;
  const stat = readFileSync("/proc/self/stat", "utf8");
  const [user, system] = stat
    .slice(stat.lastIndexOf(") ") + 2)
    .split(" ")
    .slice(13, 15);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}
