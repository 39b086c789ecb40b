import { setImmediate as tick } from "node:timers/promises";
import { type AgentRuntime, defineRuntime } from "@understudy/core";
import { failover } from "@understudy/failover";
import { expect, test } from "vitest";

/** The same runs behind an iterator of a user's own, which a chain has to read event by event. */
function shouting(runtime: AgentRuntime): AgentRuntime {
  function stream(request) {
    const run = runtime.stream(request);
    async function* events() {
      for await (const event of run) yield "text" in event ? { ...event, text: event.text.toUpperCase() } : event;
    }
    return { ...run, [Symbol.asyncIterator]: events };
  }
  return { ...runtime, stream };
}

test.each([
  ["a member", (runtime: AgentRuntime) => runtime, "a"],
  ["a wrapped member", shouting, "A"],
])("a slow reader of nested chains slows %s, and leaving stops it", async (_name, wrap, text) => {
  const log = { produced: 0, isCleanedUp: false };
  const endless = defineRuntime({
    id: "endless",
    async *run() {
      try {
        while (++log.produced < 1000) yield { type: "text-delta", text: "a" };
        return { text: "Too far." };
      } finally {
        log.isCleanedUp = true;
      }
    },
  });
  const read: string[] = [];
  for await (const event of failover([failover([wrap(endless)])]).stream({ prompt: "Go." })) {
    await tick();
    if (event.type === "text-delta" && read.push(event.text) === 20) break;
  }
  expect(read).toEqual(Array(20).fill(text));
  expect(log.produced).toBeLessThan(25);
  expect(log.isCleanedUp).toBe(true);
});
