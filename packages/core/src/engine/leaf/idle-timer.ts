import { startTimer } from "../run/timers.ts";

/** Calls `onIdle` after `limitMs` of silence. Activity only notes the time, so a fast stream restarts no timer. */
export class IdleTimer {
  readonly #limitMs: number | undefined;
  readonly #onIdle: () => void;
  #lastActivityAt = Date.now();
  #pauses = 0;
  #cancel: (() => void) | undefined;

  constructor(limitMs: number | undefined, onIdle: () => void) {
    this.#limitMs = limitMs;
    this.#onIdle = onIdle;
    if (limitMs !== undefined) this.#check(limitMs);
  }

  touch(): void {
    if (this.#limitMs !== undefined) this.#lastActivityAt = Date.now();
  }

  /** Waits for something that is the caller's doing, not the runtime's. */
  async pausedFor<T>(work: T | Promise<T>): Promise<T> {
    this.#pauses++;
    try {
      return await work;
    } finally {
      this.#pauses--;
      this.touch();
    }
  }

  stop(): void {
    this.#cancel?.();
  }

  #check(limitMs: number): void {
    const leftMs = this.#pauses > 0 ? limitMs : this.#lastActivityAt + limitMs - Date.now();
    if (leftMs > 0) this.#cancel = startTimer(leftMs, () => this.#check(limitMs));
    else this.#onIdle();
  }
}
