import type { Secrets } from "../../contract/redact.ts";

/** On the options of `describe`: is told the secrets of everything that is described, which no target may hold. */
export const COLLECT_SECRETS: unique symbol = Symbol.for("understudy.collectSecrets");

export interface Collecting {
  readonly [COLLECT_SECRETS]?: (secrets: Secrets) => void;
}
