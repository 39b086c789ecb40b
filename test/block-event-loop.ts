/** Holds this thread as a slow import or a host's synchronous work does, so that timers fall due unread. */
export function blockEventLoop(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
