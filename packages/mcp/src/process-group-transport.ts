import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment, type StdioServerParameters } from "@modelcontextprotocol/client/stdio";

/** How long a server gets to leave after the end of its input, and again after SIGTERM. */
const GRACE_MS = 300;

/**
 * MCP over stdio, with the server in a process group of its own. The SDK's transport takes up to four seconds to
 * close and signals only its direct child, which for `npx` or `uvx` is a launcher and not the server.
 */
export class ProcessGroupTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly stderr: PassThrough = new PassThrough();
  readonly #server: StdioServerParameters;
  readonly #buffer = new ReadBuffer();
  readonly #kill = (): void => this.#signalGroup("SIGKILL");
  #child: ChildProcessWithoutNullStreams | undefined;
  #closed: Promise<void> | undefined;

  constructor(server: StdioServerParameters) {
    this.#server = server;
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.#server;
    const child = spawn(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env }, detached: true });
    await once(child, "spawn");
    this.#child = child;
    track(this.#kill);
    child.stderr.pipe(this.stderr);
    child.stdin.on("error", (error) => this.onerror?.(error));
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    // What a dead server leaves behind would hold the pipes open, and its callers would wait for ever.
    child.once("exit", this.#kill).once("close", () => this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closed ??= this.#stop();
    return this.#closed;
  }

  async #stop(): Promise<void> {
    const child = this.#child;
    if (child && child.exitCode === null && child.signalCode === null) {
      const exited = once(child, "exit");
      child.stdin.end();
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        if (await Promise.race([exited, delay(GRACE_MS, false, { ref: false })])) break;
        this.#signalGroup(signal);
      }
      await exited;
    }
    untrack(this.#kill);
    child?.stdout.destroy();
    child?.stderr.destroy();
    this.onclose?.();
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch (error) {
      this.onerror?.(error as Error);
      void this.close();
      return;
    }
    while (true) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }

  #signalGroup(signal: NodeJS.Signals): void {
    try {
      if (this.#child?.pid) process.kill(-this.#child.pid, signal);
    } catch {
      // The group is already empty.
    }
  }
}

// One exit listener serves every server, so that many concurrent runs do not trip Node's leak warning.
const killers = new Set<() => void>();

function killAll(): void {
  for (const kill of killers) kill();
}

function track(kill: () => void): void {
  if (killers.size === 0) process.on("exit", killAll);
  killers.add(kill);
}

function untrack(kill: () => void): void {
  killers.delete(kill);
  if (killers.size === 0) process.off("exit", killAll);
}
