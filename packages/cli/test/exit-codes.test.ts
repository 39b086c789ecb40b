import { AgentError } from "@understudy/core";
import { expect, test } from "vitest";
import { exitCodeOf } from "../src/exit-codes.ts";

test.each([
  ["spent", 5],
  ["reserved", 3],
] as const)("a budget that is %s exits with %i, for a tenant and for a whole pool", (budget, code) => {
  const error = new AgentError({ kind: "budget_exceeded", budget, retryAt: 1, message: "No." }).toJSON();
  const attempts = [{ runtime: "a", outcome: "skipped", error, usage: {}, startedAt: 0, durationMs: 0 }] as const;
  const exhausted = new AgentError({ kind: "exhausted", retryAt: 1, message: "Nobody.", attempts });
  expect([exitCodeOf(error), exitCodeOf(exhausted)]).toEqual([code, code]);
});
