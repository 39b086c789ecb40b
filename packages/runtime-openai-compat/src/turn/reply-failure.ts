import { AgentError, type ErrorKind } from "@understudy/core";
import { amendError } from "@understudy/core/internal";
import { LIMITS } from "../limits.ts";
import type { Connection } from "../transport/connection.ts";
import type { Exchange } from "../transport/exchange.ts";
import { protocolFailure, reportedFailure } from "../transport/failures.ts";
import type { Reply, Stop } from "./reply.ts";
import type { DecodedCalls } from "./wire-format.ts";

const UNFINISHED: Readonly<Record<Exclude<Stop, "complete">, readonly [ErrorKind, string]>> = {
  length: ["protocol", "reached its output limit. Raise maxOutputTokens, or ask for less."],
  overflow: ["context_overflow", "filled its context window. Shorten the prompt or the history."],
  refused: ["refused", "declined to answer. Reword the request, or use another model."],
  malformed: ["protocol", "left its reply unusable. Try again, or use another model."],
};

/** Finish reasons that say the server gave up, such as `error`, `error_finish`, `network_error` and `abort`. */
const BROKE_OFF = /error|fail|abort|cancel|time_?out|timed_out|insufficient|overload|throttl|rate_?limit/i;
const ERROR_SHAPE = /^\s*(?:\{\s*(?:"type":\s*"error",\s*)?"(?:error|message)"\s*:|\[?(?:\w{1,12} )?error\b\s*[:\]])/i;
const MAX_ERROR_LENGTH = 2000;

/** Why a reply that came with a 200 is neither an answer nor a request for tools. */
export function replyFailure(
  connection: Connection,
  response: Exchange,
  reply: Reply,
  { calls }: DecodedCalls,
): AgentError | undefined {
  const { error, stop, stopReason } = reply;
  if (error !== undefined) return reportedFailure(connection, response, error);
  if (!stop) return protocolFailure(connection, "a stream that ended before the reply was finished. Try again.");
  if (stop !== "complete") {
    const [kind, what] = UNFINISHED[stop];
    return new AgentError({
      kind,
      scope: "request",
      evidence: "strong",
      message: `${connection.id}'s model (${stopReason}) ${what}`,
    });
  }
  const disguised = disguisedFailure(connection, response, reply);
  if (disguised) return disguised;
  if (calls.length <= LIMITS.callsPerReply) return undefined;
  const message = `${connection.id}'s model asked for ${calls.length} tool calls at once; the limit is ${LIMITS.callsPerReply}. None was run.`;
  return new AgentError({ kind: "protocol", scope: "request", message });
}

/** Relays send their upstream's error as the content. Only the finish reason or the count shows that no model wrote it. */
function disguisedFailure(connection: Connection, response: Exchange, reply: Reply): AgentError | undefined {
  const hasBrokenOff = BROKE_OFF.test(reply.stopReason ?? "");
  if (!hasBrokenOff && reply.usage.outputTokens !== 0) return undefined;
  const { text, stopReason } = reply;
  if (text.length <= MAX_ERROR_LENGTH && ERROR_SHAPE.test(text)) {
    const failure = reportedFailure(connection, response, text);
    // A model can be talked into writing anything.
    if (failure.evidence !== "none") return amendError(failure, { evidence: "weak" });
  }
  if (!hasBrokenOff) return undefined;
  const what = stopReason === "error" ? "a server error" : `the finish reason ${stopReason}`;
  return reportedFailure(connection, response, `The model stopped with ${what}.`);
}
