import { once } from "node:events";
import { constants } from "node:os";
import type { Command } from "./command.ts";

/**
 * Hands this terminal, and this whole environment, to a program that the person then drives. Resolves to its exit code
 * as a shell gives it.
 */
export async function runInForeground({ file, args }: Command, cwd: string, signal: AbortSignal): Promise<number> {
  const { default: spawn } = await import("cross-spawn");
  signal.throwIfAborted();
  const child = spawn(file, args, { cwd, env: { ...process.env, PWD: cwd }, stdio: "inherit" });
  const stop = (): void => void child.kill();
  signal.addEventListener("abort", stop);
  try {
    const [code, name] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[name];
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
