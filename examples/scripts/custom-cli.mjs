// A new CLI is one entry: how to start it, and how to read what it prints.
import { fileURLToPath } from "node:url";
import { genericCli } from "@understudy/runtime-cli-generic";

const toy = genericCli({
  id: "toy",
  binary: process.execPath,
  // With no {{prompt}} among the arguments, the prompt goes on stdin.
  args: [fileURLToPath(new URL("./toy-agent.mjs", import.meta.url))],
  output: {
    format: "jsonl",
    rules: [
      { match: { kind: "say" }, message: "text" },
      { match: { kind: "done" }, usage: { inputTokens: ["tokens.in"], outputTokens: ["tokens.out"] }, end: "turn" },
    ],
  },
});

console.log("A scripted CLI: no model is called.");
// The narrower levels need the OS sandbox, which your machine may lack. The toy writes nothing.
const { text, usage } = await toy.execute({ prompt: "Who are you?", cwd: process.cwd(), permission: "full-access" });
console.log(text, usage);
