import { countOf, parseJson, recordOf, stringOf } from "@understudy/core/internal";
import type { CliFailure } from "@understudy/runtime-cli-generic/internal";

/** Only a 429 is passed on as the server's bare `code: text`. Other statuses come as an internal error. */
const BARE_SERVER_ERROR = /^[a-z][\w-]{0,60}: /;
const INTERNAL_ERROR = "Internal error: ";

/** The provider's own message and status. An internal error wraps them in JSON: a string, or an object. */
export function unwrapped(failure: CliFailure): CliFailure {
  const { message } = failure;
  if (BARE_SERVER_ERROR.test(message)) return { ...failure, status: 429 };
  if (!message.startsWith(INTERNAL_ERROR)) return failure;
  const detail = parseJson(message.slice(INTERNAL_ERROR.length));
  const { message: inner = detail, http_status: status } = recordOf(detail);
  return { ...failure, message: stringOf(inner) ?? message, status: countOf(status) };
}
