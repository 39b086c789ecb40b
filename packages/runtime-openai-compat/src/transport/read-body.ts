import { LIMITS } from "../limits.ts";
import type { Connection } from "./connection.ts";
import type { Exchange } from "./exchange.ts";
import { networkFailure, tooLarge } from "./failures.ts";

interface Body {
  readonly text: string;
  readonly isOverLimit: boolean;
  readonly error: unknown;
}

/** A whole body, such as a page of models. */
export async function readDocument(connection: Connection, exchange: Exchange, signal: AbortSignal): Promise<string> {
  const { text, error, isOverLimit } = await readUpTo(exchange, LIMITS.documentBytes);
  signal.throwIfAborted();
  if (isOverLimit) throw tooLarge(connection, "a reply", LIMITS.documentBytes);
  if (error) throw networkFailure(connection, error);
  return text;
}

/** As much of an error's body as comes promptly. One that is huge, stalls or drips must not delay a failover. */
export async function readErrorBody(exchange: Exchange): Promise<string> {
  const body = readUpTo(exchange, LIMITS.errorBytes);
  exchange.hangUpSoon();
  return (await body).text;
}

function readUpTo(exchange: Exchange, limit: number): Promise<Body> {
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve) => {
    exchange.listen({
      onData(bytes: Buffer): void {
        chunks.push(bytes);
        size += bytes.length;
        if (size > limit) exchange.hangUp();
      },
      onEnd(error: unknown): void {
        resolve({ text: new TextDecoder().decode(Buffer.concat(chunks)), isOverLimit: size > limit, error });
      },
    });
  });
}
