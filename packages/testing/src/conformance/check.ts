import { inspect, isDeepStrictEqual } from "node:util";

/** One named check, for any test framework or none. */
export interface ConformanceCheck {
  /** What must hold, as a phrase such as "answers a prompt". */
  readonly name: string;
  /**
   * Rejects with an error that says what went wrong. Resolves to a remark when it passed in a narrower way that the
   * contract allows, such as by refusing a permission level; else to `undefined`.
   */
  run(): Promise<string | undefined>;
}

export function ensure(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export function ensureEqual(actual: unknown, expected: unknown, what: string): void {
  if (!isDeepStrictEqual(actual, expected)) throw new Error(`${what} was ${show(actual)}, not ${show(expected)}.`);
}

function show(value: unknown): string {
  return inspect(value, { maxStringLength: 200, maxArrayLength: 12, breakLength: Number.POSITIVE_INFINITY });
}
