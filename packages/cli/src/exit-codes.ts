import type { AgentErrorData, ErrorKind } from "@understudy/core";

export const EXIT = {
  ok: 0,
  failed: 1,
  badInput: 2,
  tryLater: 3,
  needsSetUp: 4,
  overBudget: 5,
  timedOut: 124,
  interrupted: 130,
} as const;

const BY_KIND: Partial<Record<ErrorKind, number>> = {
  invalid_request: EXIT.badInput,
  unavailable: EXIT.needsSetUp,
  auth: EXIT.needsSetUp,
  billing: EXIT.needsSetUp,
  budget_exceeded: EXIT.overBudget,
  timeout: EXIT.timedOut,
  aborted: EXIT.interrupted,
};

export function exitCodeOf(error: AgentErrorData): number {
  const { kind, retryAt, attempts = [] } = error;
  if (kind !== "exhausted") return ownCodeOf(error) ?? (retryAt ? EXIT.tryLater : EXIT.failed);
  const allEndedIn = (code: number): boolean => attempts.every((one) => one.error && ownCodeOf(one.error) === code);
  return [EXIT.needsSetUp, EXIT.overBudget].find(allEndedIn) ?? (retryAt ? EXIT.tryLater : EXIT.failed);
}

function ownCodeOf({ kind, budget }: AgentErrorData): number | undefined {
  return budget === "reserved" ? EXIT.tryLater : BY_KIND[kind];
}
