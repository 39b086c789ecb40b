import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Monitor } from "../src/flow/monitor.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watch(afterOutputMs: number) {
  const patience = async () => ({ beforeOutputMs: 0, afterOutputMs });
  const turn = { entry: { id: "mine" }, prompt: "", request: { patience } } as never;
  const stop = vi.fn();
  return { monitor: new Monitor(turn, [], stop), stop };
}

test("quick retries in unknown words use patience up, though each brings some text", async () => {
  const { monitor, stop } = watch(5000);
  let retries = 0;
  for (; retries < 20 && stop.mock.calls.length === 0; retries++) {
    monitor.emit({ type: "text-delta", text: "I will" });
    monitor.retrying({ message: "the gears slipped" });
    await vi.advanceTimersByTimeAsync(1000);
  }
  // The first is not counted: it may have been the brief form of an error that the CLI does not retry.
  expect([retries, monitor.failure?.kind]).toEqual([6, "overloaded"]);
});

test("a first notice in unknown words waits for the full report", async () => {
  const { monitor } = watch(0);
  monitor.emit({ type: "text-delta", text: "I will" });
  monitor.retrying({ message: "the gears slipped" });
  await vi.advanceTimersByTimeAsync(1000);
  monitor.retrying({ message: "Incorrect API key", status: 401 });
  expect(monitor.failure?.kind).toBe("auth");
});
