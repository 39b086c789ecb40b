import { AgentError, type ErrorPattern, type RuntimeOptions } from "@understudy/core";
import type { OptionNames } from "@understudy/core/internal";
import type { Dispatcher } from "undici";
import { patternsProblem } from "./check-patterns.ts";

/** What every HTTP runtime takes. A bad one throws `invalid_request` from the factory. */
export interface HttpRuntimeOptions extends RuntimeOptions {
  /**
   * Sent with every request. `Authorization`, `api-key`, `x-api-key` and `x-goog-api-key` stand in for `apiKey`,
   * and like it are left out when a request has `credentials`.
   */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** From undici 7 or later; yours to close. Default: a shared one that follows the proxy variables. */
  readonly dispatcher?: Pick<Dispatcher, "dispatch"> | undefined;
  /** The most tokens in one reply. Default: the server's own; 32,000 for Anthropic, which has none. */
  readonly maxOutputTokens?: number | undefined;
  /** The size of the model's context, to which the record of earlier work is fitted. Default: the model's listed size. */
  readonly contextTokens?: number | undefined;
  /** How many times a turn may run tools before it fails with `budget_exceeded`. Default 100. */
  readonly maxToolRounds?: number | undefined;
  /** `false` never asks Anthropic to cache the prompt. Default: it is asked when a request has tools or a history. */
  readonly promptCache?: boolean | undefined;
  /** Tried in order on the server's errors, never on an answer, before the rules that all providers share. */
  readonly failures?: readonly ErrorPattern[] | undefined;
}

export const HTTP_OPTIONS: OptionNames<Omit<HttpRuntimeOptions, keyof RuntimeOptions>> = {
  headers: true,
  dispatcher: true,
  maxOutputTokens: true,
  contextTokens: true,
  maxToolRounds: true,
  promptCache: true,
  failures: true,
};

export function invalidOption(id: string, problem: string): AgentError {
  return new AgentError({ kind: "invalid_request", message: `${id}: ${problem}`, runtime: id });
}

export function checkOptions(id: string, options: HttpRuntimeOptions): void {
  const problem = patternsProblem(options.failures ?? []);
  if (problem) throw invalidOption(id, problem);
  for (const name of ["maxOutputTokens", "maxToolRounds", "contextTokens"] as const) {
    const value = options[name];
    if (value === undefined || (Number.isInteger(value) && value > 0)) continue;
    throw invalidOption(id, `${name} must be a whole number above zero, not ${JSON.stringify(value)}.`);
  }
  for (const [name, value] of Object.entries(options.headers ?? {})) {
    // Not imported: on Node 24, importing node:http also loads Node's own copy of undici.
    const { validateHeaderName, validateHeaderValue } = process.getBuiltinModule("node:http");
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value.trim());
    } catch {
      throw invalidOption(id, `the name or value of the header ${JSON.stringify(name)} is not one that HTTP allows.`);
    }
  }
}
