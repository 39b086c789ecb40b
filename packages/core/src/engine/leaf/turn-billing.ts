import type { AgentError } from "../../contract/agent-error.ts";
import type { Credentials } from "../../contract/request.ts";
import type { Usage } from "../../contract/usage.ts";

/** For a runtime that sees each of its model requests go out. It then reports no usage in any other way. */
export interface TurnBilling {
  /** Those to send the next request on. They differ from the request's once the account has changed. */
  readonly credentials: Credentials | undefined;
  /** Adds what one reply used. */
  add(reply: {
    readonly usage: Usage;
    readonly model?: string | undefined;
    readonly costUsd?: number | undefined;
  }): void;
  /** Ask before each request. `false`: the cap is spent, and the attempt is being stopped. It may change the account. */
  admit(): Promise<boolean>;
  /** A request on `credentials` was turned down before any output. `true`: send it again, on the new ones. */
  changeAccount(error: AgentError, credentials: Credentials | undefined): Promise<boolean>;
}

/** Under a symbol, since it is no part of the public `TurnRequest`. */
export const BILLING: unique symbol = Symbol.for("understudy.billing");

/** Takes over a turn's accounting. From then on the cost cap is checked only by `admit`. */
export function takeBilling(request: object): TurnBilling {
  return (request as { [BILLING]: () => TurnBilling })[BILLING]();
}
