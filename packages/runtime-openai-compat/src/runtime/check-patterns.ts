import { DEFAULT_SCOPES, isRecord, messageOf, quote } from "@understudy/core/internal";

const SCOPES = ["request", "model", "account", "runtime"];

/** What is wrong with a `failures` option, if anything. */
export function patternsProblem(failures: unknown): string | undefined {
  if (!Array.isArray(failures) || !failures.every(isRecord)) return "failures must be a list of { pattern, kind }.";
  return failures.map(problemOf).find(Boolean);
}

function problemOf({ pattern, kind, scope }: Record<string, unknown>): string | undefined {
  if (typeof pattern !== "string" || pattern.trim() === "") return "each of failures needs a pattern, as a string.";
  const kinds = Object.keys(DEFAULT_SCOPES);
  if (!kinds.includes(kind as string))
    return `kind in failures is ${quote(String(kind))}; use one of ${kinds.join(", ")}.`;
  if (scope !== undefined && !SCOPES.includes(scope as string))
    return `scope in failures is ${quote(String(scope))}; use one of ${SCOPES.join(", ")}.`;
  try {
    return void new RegExp(pattern);
  } catch (error) {
    return `a pattern in failures cannot be used: ${messageOf(error)}`;
  }
}
