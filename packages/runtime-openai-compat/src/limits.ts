const MEBI = 1024 * 1024;

/** What a server may send. Each is far above what a model produces, and going past one fails the attempt at once. */
export const LIMITS: Readonly<
  Record<"eventLength" | "replyBytes" | "documentBytes" | "errorBytes" | "strayLength" | "callsPerReply", number>
> = {
  /** One server-sent event, in characters. */
  eventLength: 16 * MEBI,
  /** One streamed reply, with its framing: about a million tokens. */
  replyBytes: 256 * MEBI,
  /** A reply that is not streamed, or one page of models. */
  documentBytes: 16 * MEBI,
  /** An error is classified on this much of its body; the rest is not read. */
  errorBytes: MEBI,
  /** Text in a stream that belongs to no event, in characters. */
  strayLength: 64 * 1024,
  callsPerReply: 512,
};
