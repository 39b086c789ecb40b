/** What went wrong. The union may grow. */
export type ErrorKind =
  | "rate_limited"
  | "quota_exhausted"
  | "billing"
  | "auth"
  | "overloaded"
  | "network"
  | "timeout"
  | "context_overflow"
  | "model_not_found"
  | "refused"
  | "invalid_request"
  | "invalid_output"
  | "budget_exceeded"
  | "unsupported"
  | "unavailable"
  | "protocol"
  | "crashed"
  | "aborted"
  | "exhausted";

/** How far a failure reaches, and so what a chain cools down. `request` cools nothing. */
export type ErrorScope = "request" | "model" | "account" | "runtime";

/**
 * What a kind rests on. `strong`: the vendor's code or fixed sentence, or a telling status. `weak`: other wording, or
 * a 403 that nothing explains. `none`: the cause could not be read.
 */
export type ErrorEvidence = "strong" | "weak" | "none";

/** Each kind's scope where the runtime knows no better. */
export const DEFAULT_SCOPES: Readonly<Record<ErrorKind, ErrorScope>> = {
  rate_limited: "account",
  quota_exhausted: "account",
  billing: "account",
  auth: "account",
  overloaded: "runtime",
  network: "runtime",
  timeout: "runtime",
  context_overflow: "request",
  model_not_found: "model",
  refused: "request",
  invalid_request: "request",
  invalid_output: "request",
  budget_exceeded: "request",
  unsupported: "request",
  unavailable: "runtime",
  protocol: "runtime",
  crashed: "runtime",
  aborted: "request",
  exhausted: "request",
};
