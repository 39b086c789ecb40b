import type { ErrorKind, ErrorScope } from "../../contract/error-kind.ts";

/** Applies when every condition that it states holds. */
export interface FailureRule {
  readonly provider?: string;
  readonly status?: number;
  /** Every repetition in one is bounded, so that matching is linear. */
  readonly text?: RegExp;
  readonly kind: ErrorKind;
  readonly scope?: ErrorScope;
  /** Overrides any time that the error itself gives. */
  readonly resets?: string;
  /** The zone of a reset time that names none. */
  readonly zone?: string;
}

/** Any of these, as whole words in any letter case. An underscore joins words, so `get_credit_balance` is one. */
export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(`(?<![a-z_])(?:${patterns.map(({ source }) => source).join("|")})(?![a-z_])`, "i");
}
