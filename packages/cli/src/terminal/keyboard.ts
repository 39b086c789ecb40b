import { createInterface, type Interface } from "node:readline";
import { whenAborted } from "@understudy/core/internal";

/** The lines on stdin. Each goes to the question that is open, if one is. */
export class Keyboard {
  /** Takes what a person types while no question is open. Otherwise, and from a pipe, a line waits for the next one. */
  onUnasked: ((line: string) => void) | undefined;
  /** Ctrl-C, which a terminal in line-editing mode does not turn into a signal. */
  onInterrupt: () => void = () => process.kill(process.pid, "SIGINT");
  readonly #lines: Interface = createInterface({ input: process.stdin, output: process.stderr, prompt: "" });
  readonly #waiting: string[] = [];
  #answer: ((line: string | undefined) => void) | undefined;
  #isClosed = false;

  constructor() {
    this.#lines.on("line", (line) => {
      const taker = this.#answer ?? (process.stdin.isTTY ? this.onUnasked : undefined);
      if (taker) taker(line);
      else this.#waiting.push(line);
    });
    this.#lines.on("SIGINT", () => this.onInterrupt());
    this.#lines.on("close", () => {
      this.#isClosed = true;
      this.#answer?.(undefined);
    });
  }

  /** `undefined` at the end of the input, or when the signal fires. One question at a time. */
  async ask(question: string, signal: AbortSignal): Promise<string | undefined> {
    if (signal.aborted) return undefined;
    // What a person typed before seeing the question is no answer to it.
    if (process.stdin.isTTY) this.#waiting.length = 0;
    if (this.#waiting.length > 0 || this.#isClosed) return this.#waiting.shift();
    let stopWaiting = (): void => {};
    const line = await new Promise<string | undefined>((resolve) => {
      this.#answer = (given) => {
        this.#answer = undefined;
        resolve(given);
      };
      stopWaiting = whenAborted(signal, () => this.#answer?.(undefined));
      this.#lines.setPrompt(process.stdin.isTTY ? question : "");
      this.#lines.prompt();
    });
    stopWaiting();
    this.#lines.setPrompt("");
    if (line === undefined && process.stdin.isTTY) process.stderr.write("\n");
    return line;
  }

  close(): void {
    this.#lines.close();
  }
}
