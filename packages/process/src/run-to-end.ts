import { spawn } from "node:child_process";
import type { ProcessOptions } from "./start-process.ts";

export interface RunToEndOptions extends Pick<ProcessOptions, "command" | "cwd" | "env" | "signal"> {
  readonly input?: Uint8Array | undefined;
  /** The most that it may print. */
  readonly maxBytes: number;
}

export interface Finished {
  /** `undefined` when a signal ended it. */
  readonly code: number | undefined;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/**
 * Runs a helper that starts nothing itself, and returns its bytes. With no tree to supervise, it costs a fraction of
 * `startProcess`. Rejects when it cannot start, with a `RangeError` past `maxBytes`, and with the signal's reason.
 */
export function runToEnd({ command, cwd, env, input, signal, maxBytes }: RunToEndOptions): Promise<Finished> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // In a group of its own, so that Ctrl-C in the host's terminal cannot stop it half-way.
    const child = spawn(command.file, command.args, { cwd, env, detached: process.platform !== "win32" });
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const stop = (): void => void child.kill("SIGKILL");
    let bytes = 0;
    signal?.addEventListener("abort", stop);
    child.once("error", reject).once("close", (code) => {
      signal?.removeEventListener("abort", stop);
      if (signal?.aborted) reject(signal.reason);
      else if (bytes > maxBytes) reject(new RangeError(`it printed more than ${maxBytes / 2 ** 20} MiB`));
      else
        resolve({
          code: code ?? undefined,
          stdout: Buffer.concat(output.stdout),
          stderr: Buffer.concat(output.stderr),
        });
    });
    if (child.pid === undefined) return;
    for (const name of ["stdout", "stderr"] as const) {
      child[name].on("data", (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > maxBytes) stop();
        else output[name].push(chunk);
      });
    }
    // A program may exit without reading its input; its exit says why.
    child.stdin.on("error", () => {}).end(input);
  });
}
