import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { defineRuntime } from "@understudy/core";

const STEPS = ["back-up", "migrate", "deploy"];

/** Takes a release's steps one at a time, and like a model leaves out those that its prompt calls completed. */
export function scriptedAgent() {
  return defineRuntime({
    id: "scripted",
    async *run({ prompt, cwd, signal }) {
      const left = STEPS.filter((step) => !prompt.includes(`[completed] "${step}"`));
      for (const step of left) {
        yield { type: "tool-call", id: step, name: step };
        appendFileSync(join(cwd, "release.log"), `${step} by ${process.pid}\n`);
        yield { type: "tool-result", id: step, output: "ok" };
        process.send?.(step);
        await sleep(1500, undefined, { signal });
      }
      return { text: `Released. I did: ${left.join(", ")}.` };
    },
  });
}
