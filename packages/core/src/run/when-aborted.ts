const callbacks = new WeakMap<object, Set<() => void>>();

/**
 * Calls back when the signal fires, or now if it has, and returns the function that stops waiting. Any number of
 * runs may share a caller's signal, so they share one listener: Node prints a leak warning at the eleventh.
 */
export function whenAborted(signal: AbortSignal, callback: () => void): () => void {
  if (signal.aborted) callback();
  const waiting = callbacks.get(signal) ?? new Set();
  callbacks.set(signal, waiting.add(callback));
  if (waiting.size === 1) signal.addEventListener("abort", callAll);
  return () => {
    if (waiting.delete(callback) && waiting.size === 0) signal.removeEventListener("abort", callAll);
  };
}

function callAll(this: AbortSignal): void {
  for (const callback of callbacks.get(this) ?? []) callback();
}
