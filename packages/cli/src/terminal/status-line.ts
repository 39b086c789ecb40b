import { note, paint, type Tone } from "./output.ts";
import { oneLine } from "./printable.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const CLEAR_LINE = "\r\u001B[2K";
/** With wrapping off, a line of wide characters is clipped and can still be cleared. */
const unwrapped = (text: string): string => `\u001B[?7l${text}\u001B[?7h`;

/** A line on stderr that is redrawn while work goes on. In a pipe it shows nothing, and `note` writes plain lines. */
export class StatusLine {
  readonly #isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  readonly #startedAt = Date.now();
  readonly #timer = this.#isLive ? setInterval(() => this.#draw(), FRAME_MS) : undefined;
  text = "";
  #isPaused = false;

  note(text: string, tone?: Tone): void {
    this.#clear();
    note(text, tone);
  }

  /** While a question is open, the line is the person's. */
  pause(isPaused: boolean): void {
    if (isPaused && !this.#isPaused) this.#clear();
    this.#isPaused = isPaused;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#clear();
  }

  #draw(): void {
    if (this.#isPaused) return;
    const elapsedMs = Date.now() - this.#startedAt;
    const head = `${FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length]} ${Math.floor(elapsedMs / 1000)}s `;
    const room = Math.max(1, (process.stderr.columns || 80) - head.length - 1);
    process.stderr.write(CLEAR_LINE + unwrapped(paint(head + oneLine(this.text).slice(-room), "dim")));
  }

  #clear(): void {
    if (this.#isLive) process.stderr.write(CLEAR_LINE);
  }
}

export async function withStatusLine<T>(text: string, work: (line: StatusLine) => Promise<T>): Promise<T> {
  const line = new StatusLine();
  line.text = text;
  try {
    return await work(line);
  } finally {
    line.stop();
  }
}
