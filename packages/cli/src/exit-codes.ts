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

export function exitCodeOf({ kind, retryAt, attempts = [] }: AgentErrorData): number {
  if (kind !== "exhausted") return BY_KIND[kind] ?? (retryAt ? EXIT.tryLater : EXIT.failed);
  const allEndedIn = (code: number): boolean => attempts.every(({ error }) => error && BY_KIND[error.kind] === code);
  return [EXIT.needsSetUp, EXIT.overBudget].find(allEndedIn) ?? (retryAt ? EXIT.tryLater : EXIT.failed);
}
