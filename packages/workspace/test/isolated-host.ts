// A host that dies in the middle of an isolated, durable run. It prints the copy's path once its agent has edited it.

import { writeFileSync } from "node:fs";
import { failover } from "@understudy/failover";
import { fileStore } from "@understudy/state/file";
import { isolated } from "@understudy/workspace";
import { scriptedRuntime } from "../../testing/src/runtime/scripted-runtime.ts";

const [cwd = "", dir = ""] = process.argv.slice(2);
const first = scriptedRuntime(
  ({ cwd: copy }) => {
    writeFileSync(`${copy}/a`, "half");
    return { toolCalls: [{ name: "edit" }], error: "quota_exhausted" };
  },
  { id: "first" },
);
const second = scriptedRuntime(({ cwd: copy }) => ({ text: copy, stall: true }), { id: "second" });
const agent = isolated(failover([first, second], { store: fileStore({ dir }) }));
for await (const event of agent.stream({ prompt: "Fix the test.", cwd, runId: "job" })) {
  if (event.type === "text-delta") console.log(event.text);
}
