interface Waiting {
  readonly callbacks: Set<() => void>;
  /** The signal is a `Cancellation`'s, which calls back by itself. */
  readonly isOurs: boolean;
}

const waitingOn = new WeakMap<AbortSignal, Waiting>();

/** An `AbortController` that `whenAborted` adds no listener to. On Node 20, listeners are a tenth of a run's own cost. */
export class Cancellation {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;

  constructor() {
    waitingOn.set(this.signal, { callbacks: new Set(), isOurs: true });
  }

  abort(reason: unknown): void {
    if (this.signal.aborted) return;
    this.#controller.abort(reason);
    callAll.call(this.signal);
  }
}

/**
 * Calls back when the signal fires, or now if it has, and returns the function that stops waiting. Any number of
 * runs may share a caller's signal, so they share one listener: Node prints a leak warning at the eleventh.
 */
export function whenAborted(signal: AbortSignal, callback: () => void): () => void {
  if (signal.aborted) {
    callback();
    return () => {};
  }
  if (!waitingOn.has(signal)) waitingOn.set(signal, { callbacks: new Set(), isOurs: false });
  const { callbacks, isOurs } = waitingOn.get(signal) as Waiting;
  if (callbacks.add(callback).size === 1 && !isOurs) signal.addEventListener("abort", callAll);
  return () => {
    if (callbacks.delete(callback) && callbacks.size === 0 && !isOurs) signal.removeEventListener("abort", callAll);
  };
}

function callAll(this: AbortSignal): void {
  for (const callback of waitingOn.get(this)?.callbacks ?? []) callback();
}
