import type { Readable } from "node:stream";
import { LineSplitter, type OutputLimits } from "./line-splitter.ts";

/** The lines that one read of a pipe completed. There may be none. */
export interface OutputBatch {
  readonly stream: "stdout" | "stderr";
  readonly lines: string[];
}

interface Pipe {
  readonly name: OutputBatch["stream"];
  readonly source: Readable;
  readonly splitter: LineSplitter;
}

/** How long to wait on an empty pipe that something outside the dead tree still holds open. */
const ABANDONED_PIPE_MS = 100;

/** Reads both pipes only on demand, so a slow reader blocks the child and buffers nothing here. */
export class OutputReader {
  #pipes: Pipe[];
  #wake: (() => void) | undefined;
  #writersGone = false;

  constructor(stdout: Readable, stderr: Readable, limits: OutputLimits) {
    this.#pipes = [
      { name: "stdout", source: stdout, splitter: new LineSplitter(limits) },
      { name: "stderr", source: stderr, splitter: new LineSplitter(limits) },
    ];
    const wake = (): void => this.#wake?.();
    for (const { source } of this.#pipes) source.setEncoding("utf8").on("readable", wake).on("close", wake);
  }

  /** `undefined` when both pipes are finished. */
  async read(): Promise<OutputBatch | undefined> {
    while (this.#pipes.length > 0) {
      const batch = this.#take();
      if (batch) return batch;
      if (this.#pipes.length > 0) await this.#changed();
    }
    return undefined;
  }

  /** From now on, a pipe that stays empty is finished. */
  writersGone(): void {
    this.#writersGone = true;
    this.#wake?.();
  }

  /** Drops whatever is unread. */
  close(): void {
    for (const { source } of this.#pipes.splice(0)) source.destroy();
    this.#wake?.();
  }

  #take(): OutputBatch | undefined {
    for (const pipe of this.#pipes) {
      const text: string | null = pipe.source.read();
      if (text === null && !pipe.source.destroyed) continue;
      // The pipe goes to the back, so that a flood on one cannot hide an error on the other.
      this.#pipes = this.#pipes.filter((other) => other !== pipe);
      if (text !== null) this.#pipes.push(pipe);
      const lines = text === null ? pipe.splitter.flush() : pipe.splitter.push(text);
      if (text !== null || lines.length > 0) return { stream: pipe.name, lines };
    }
    return undefined;
  }

  #changed(): Promise<void> {
    return new Promise((resolve) => {
      let woken = false;
      const abandon = (): void => {
        if (!woken) for (const { source } of this.#pipes) source.destroy();
      };
      // After a stall, timers run before pending reads; the immediate lets those reads go first.
      const timer = this.#writersGone ? setTimeout(() => setImmediate(abandon), ABANDONED_PIPE_MS) : undefined;
      this.#wake = () => {
        woken = true;
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
