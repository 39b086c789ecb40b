import { setImmediate } from "node:timers/promises";

const ITEMS_PER_SLICE = 500;

/** Synchronous file calls in slices: several times faster than a promise per file, without holding up the host. */
export async function forEachPaced<T>(
  items: Iterable<T>,
  signal: AbortSignal | undefined,
  visit: (item: T) => void,
): Promise<void> {
  let count = 0;
  for (const item of items) {
    if (++count % ITEMS_PER_SLICE === 0) await setImmediate();
    signal?.throwIfAborted();
    visit(item);
  }
}
