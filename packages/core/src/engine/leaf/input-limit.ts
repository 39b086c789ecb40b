import type { ProbeOptions } from "../../contract/runtime.ts";

/** Has a leaf's `describe` also look up a model's size, which is too slow to do for every request. */
export const ASK_INPUT_LIMIT: unique symbol = Symbol.for("understudy.askInputLimit");

export interface InputLimitProbe extends ProbeOptions {
  readonly [ASK_INPUT_LIMIT]?: { readonly model: string | undefined; onLimit(tokens: number | undefined): void };
}
