import { AgentError, type ErrorKind, type TurnEvent } from "@understudy/core";
import { LIMITS } from "../limits.ts";
import type { Connection } from "../transport/connection.ts";
import { networkFailure, protocolFailure, reportedFailure } from "../transport/failures.ts";
import { readDocument, releaseBody } from "../transport/read-body.ts";
import type { HttpResponse } from "../transport/send.ts";
import { EventReader } from "./event-reader.ts";
import type { Reply, Stop } from "./reply.ts";
import type { DecodedCalls, Decoder } from "./wire-format.ts";

const UNFINISHED: Readonly<Record<Exclude<Stop, "complete">, readonly [ErrorKind, string]>> = {
  length: ["protocol", "reached its output limit. Raise maxOutputTokens, or ask for less."],
  overflow: ["context_overflow", "filled its context window. Shorten the prompt or the history."],
  refused: ["refused", "declined to answer. Reword the request, or use another model."],
  malformed: ["protocol", "left its reply unusable. Try again, or use another model."],
};

/** Yields one array of events for each network read. Throws unless the reply is complete. */
export async function* readReply(
  connection: Connection,
  response: HttpResponse,
  reply: Reply,
  decoder: Decoder,
  signal: AbortSignal,
): AsyncGenerator<TurnEvent[], DecodedCalls, undefined> {
  const { body } = response;
  const reader = new EventReader(connection, reply, decoder);
  try {
    if (String(response.headers["content-type"]).startsWith("application/json")) {
      reader.readDocument(await readDocument(connection, body, signal));
    } else {
      for await (const bytes of body.iterator({ destroyOnReturn: false })) {
        const hasProgressed = reader.feed(bytes);
        if (reply.isClosed) break;
        if (hasProgressed) yield reply.takeEvents();
      }
      if (!reply.isClosed) reader.end();
    }
  } catch (error) {
    signal.throwIfAborted();
    if (AgentError.is(error)) throw error;
    // After the finish reason, a broken connection can cost only the usage.
    if (!reply.stop) throw networkFailure(connection, error);
  } finally {
    if (reply.isClosed && reply.error === undefined) releaseBody(body);
    else body.on("error", () => {}).destroy();
  }
  const decoded = decoder.finish();
  yield reply.takeEvents();
  const failure = failureOf(connection, response, reply, decoded);
  if (failure) throw failure;
  return decoded;
}

function failureOf(
  connection: Connection,
  response: HttpResponse,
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
