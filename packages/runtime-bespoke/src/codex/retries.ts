import type { Report } from "@understudy/runtime-cli-generic/internal";

const ANNOUNCEMENT = /^Reconnecting\.\.\. [^(]{0,40}\((.*)\)$/s;
/** Codex 0.177.3 takes a refusal for a broken stream, and pays for it five more times. */
const REFUSAL = /reason: content_filter/;
const LOGGED_DELAY = /responses_retry: .{0,200} delay=([\d.]{1,20})(m?s)\b/;
/** Codex logs the delay just before it announces the retry, but two pipes keep no order. */
const PAIRING_MS = 25;

/** Joins the two halves of a retry: its cause on stdout, and its delay, the only trace of a Retry-After, in the log. */
export class Retries {
  readonly #report: Report;
  #cause: string | undefined;
  #delayMs: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(report: Report) {
    this.#report = report;
  }

  /** Whether this message of an `error` record announces a retry. */
  announced(message: string): boolean {
    const cause = ANNOUNCEMENT.exec(message)?.[1];
    if (cause !== undefined) this.caused(cause);
    return cause !== undefined;
  }

  caused(cause: string): void {
    this.flush();
    this.#cause = cause;
    if (this.#delayMs !== undefined) this.flush();
    else this.#timer = setTimeout(() => this.flush(), PAIRING_MS);
  }

  logged(line: string): void {
    const [, amount, unit] = LOGGED_DELAY.exec(line) ?? [];
    if (amount === undefined) return;
    this.#delayMs = Number(amount) * (unit === "s" ? 1000 : 1);
    this.flush();
  }

  /** Reports a retry that is still waiting for its delay. */
  flush(): void {
    if (this.#cause === undefined) return;
    clearTimeout(this.#timer);
    if (REFUSAL.test(this.#cause)) this.#report.fail({ message: this.#cause });
    // There are no token deltas, so a retry that is working prints nothing until its message is whole.
    else this.#report.retrying({ message: this.#cause, delayMs: this.#delayMs, silentRecovery: true });
    this.#cause = undefined;
    this.#delayMs = undefined;
  }
}
