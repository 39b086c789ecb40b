import { AgentError, defineRuntime } from "@understudy/core";
import { genericCli } from "@understudy/runtime-cli-generic";

/** Streams `chunks` deltas, after taking in its whole prompt and history. */
export function streaming(id, chunks = 10) {
  return defineRuntime({
    id,
    describe: () => ({ credential: { apiKey: "a-key-to-redact" } }),
    async *run() {
      for (let index = 0; index < chunks; index++) yield { type: "text-delta", text: "some words " };
      return { text: "some words ".repeat(chunks) };
    },
  });
}

/** Changes something and then fails in a way that cools nothing, so that every call hands over. */
export function failing(id) {
  return defineRuntime({
    id,
    async *run() {
      yield { type: "text-delta", text: "Starting." };
      yield { type: "tool-call", id: "1", name: "write", input: { path: "a.txt" } };
      throw new AgentError({ kind: "context_overflow", message: "Too long." });
    },
  });
}

/** A real child process through the whole CLI flow, at next to no cost of its own: it echoes its prompt. */
export function echoCli() {
  return genericCli({ id: "echo", binary: "cat", args: [] });
}
