import { isRecord, parseJson, recordsOf } from "@understudy/core/internal";
import { createParser, type EventSourceMessage, type EventSourceParser, type ParseError } from "eventsource-parser";
import { LIMITS } from "../limits.ts";
import type { Connection } from "../transport/connection.ts";
import { tooLarge } from "../transport/failures.ts";
import type { Reply } from "./reply.ts";
import type { ReplyDecoder } from "./wire-format.ts";

/** Turns a stream's bytes, however they are split, into a decoder's events. */
export class EventReader {
  readonly #connection: Connection;
  readonly #reply: Reply;
  readonly #decoder: ReplyDecoder;
  readonly #text = new TextDecoder();
  /** None for a body that is one JSON document, from a server that does not stream. */
  readonly #parser: EventSourceParser | undefined;
  #bytes = 0;
  #events = 0;
  #hasWarned = false;
  /** The text that is no part of any event. */
  #stray = "";

  constructor(connection: Connection, reply: Reply, decoder: ReplyDecoder, isDocument: boolean) {
    this.#connection = connection;
    this.#reply = reply;
    this.#decoder = decoder;
    if (isDocument) return;
    this.#parser = createParser({
      maxBufferSize: LIMITS.eventLength,
      onEvent: (event) => this.#onEvent(event),
      onError: (error) => this.#onError(error),
    });
  }

  /** Says whether the model made progress. A keep-alive shows only that the server is up. */
  feed(bytes: Uint8Array): boolean {
    this.#bytes += bytes.length;
    const limit = this.#parser ? LIMITS.replyBytes : LIMITS.documentBytes;
    if (this.#bytes > limit) throw tooLarge(this.#connection, "a reply", limit);
    const before = this.#events;
    const text = this.#text.decode(bytes, { stream: true });
    if (this.#parser) this.#parser.feed(text);
    else this.#stray += text;
    return this.#events > before;
  }

  end(): void {
    // Some servers leave the blank line off their last event.
    this.#parser?.feed("\n\n");
    this.#readStray();
  }

  /** A whole reply or a bare error in place of events, or, from Gemini, after the last one. */
  #readStray(): void {
    const reply = this.#reply;
    const text = this.#stray.trim();
    if (!text || reply.stop || reply.isClosed) return;
    for (const document of recordsOf([parseJson(text)].flat())) this.#dispatch(document);
    if (!reply.stop && !reply.isClosed) reply.fail(text);
  }

  #onEvent({ event, data }: EventSourceMessage): void {
    const reply = this.#reply;
    if (reply.isClosed || event === "ping" || data === "") return;
    this.#events++;
    if (data.length < 10 && data.trim() === "[DONE]") {
      reply.stop ??= "complete";
      reply.isClosed = true;
      return;
    }
    const payload = parseJson(data);
    if (event === "error") reply.fail(payload ?? data);
    else if (isRecord(payload)) this.#dispatch(payload);
    else if (!this.#hasWarned) {
      this.#hasWarned = true;
      reply.warn("unknown_output", `${this.#connection.id} skipped an event that was not a JSON object.`);
    }
  }

  #dispatch(payload: Record<string, unknown>): void {
    if (payload.error) this.#reply.fail(payload);
    // Even then, since the event that carries an error may carry the usage too.
    this.#decoder.read(payload);
  }

  #onError({ type, line = "" }: ParseError): void {
    if (this.#reply.isClosed) return;
    if (type === "max-buffer-size-exceeded") throw tooLarge(this.#connection, "one event", LIMITS.eventLength);
    this.#stray += `${line}\n`;
    if (this.#stray.length <= LIMITS.strayLength) return;
    this.#readStray();
    this.#reply.isClosed = true;
  }
}
