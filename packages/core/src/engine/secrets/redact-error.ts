import { type AgentError, amendError, messageOf } from "../../contract/agent-error.ts";
import { redactSecrets, type Secrets, secretRanges } from "../../contract/redact.ts";
import { redactCutText } from "./delta-redactor.ts";

const MAX_CAUSE_DEPTH = 8;

/** A copy of `error` that holds none of the secrets, even in its `cause`, which loggers print. */
export function redactError(error: AgentError, secrets: Secrets): AgentError {
  if (secrets.length === 0) return error;
  const isCauseSafe = !holdsSecret(error.cause, secrets, new Set(), 0);
  return amendError(error, {
    message: redactSecrets(error.message, secrets),
    partialText: error.partialText && redactCutText(error.partialText, secrets),
    cause: isCauseSafe ? error.cause : new Error(redactSecrets(messageOf(error.cause), secrets)),
  });
}

function holdsSecret(value: unknown, secrets: Secrets, seen: Set<object>, depth: number): boolean {
  if (typeof value === "string") return secretRanges(value, secrets).length > 0;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  if (seen.has(value) || depth > MAX_CAUSE_DEPTH) return false;
  seen.add(value);
  return Object.values(Object.getOwnPropertyDescriptors(value)).some((property) =>
    holdsSecret(property.value, secrets, seen, depth + 1),
  );
}
