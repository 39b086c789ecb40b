import { AgentError, type ErrorKind } from "@understudy/core";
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

/** Why a reply that came with a 200 is neither an answer nor a request for tools. */
export function replyFailure(
  connection: Connection,
  response: Exchange,
  { error, stop, stopReason }: Reply,
  { calls }: DecodedCalls,
): AgentError | undefined {
  if (error !== undefined) return reportedFailure(connection, response, error);
  if (!stop) return protocolFailure(connection, "a stream that ended before the reply was finished. Try again.");
  if (stop !== "complete") {
    const [kind, what] = UNFINISHED[stop];
    return new AgentError({ kind, scope: "request", message: `${connection.id}'s model (${stopReason}) ${what}` });
  }
  if (calls.length <= LIMITS.callsPerReply) return undefined;
  const message = `${connection.id}'s model asked for ${calls.length} tool calls at once; the limit is ${LIMITS.callsPerReply}. None was run.`;
  return new AgentError({ kind: "protocol", scope: "request", message });
}
