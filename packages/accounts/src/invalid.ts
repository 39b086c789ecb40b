import { AgentError } from "@understudy/core";

export function invalid(message: string): AgentError {
  return new AgentError({ kind: "invalid_request", message });
}

/** Quotes a user's text for a message, with its control characters escaped. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}
