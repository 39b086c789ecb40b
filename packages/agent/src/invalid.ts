import { AgentError } from "@understudy/core";
import { suggest, truncate } from "@understudy/core/internal";

export function invalid(message: string): AgentError {
  return new AgentError({ kind: "invalid_request", message });
}

export function quote(text: string): string {
  return JSON.stringify(truncate(text, 80));
}

/** A sentence that names the near miss, with its leading space; empty when there is none. */
export function didYouMean(typed: string, valid: readonly string[]): string {
  const near = suggest(typed, valid);
  return near === undefined ? "" : ` Did you mean "${near}"?`;
}

export function unknownName(what: string, typed: string, valid: readonly string[]): string {
  return `Unknown ${what} ${quote(typed)}.${didYouMean(typed, valid)} Use one of: ${valid.join(", ")}.`;
}
