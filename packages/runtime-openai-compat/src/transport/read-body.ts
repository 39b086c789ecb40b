import type { Readable } from "node:stream";
import { LIMITS } from "../limits.ts";
import type { Connection } from "./connection.ts";
import { networkFailure, tooLarge } from "./failures.ts";

/** How long to wait for the end of a body whose outcome is already known. */
const LINGER_MS = 1000;

/** A whole body that is not a stream of events. */
export async function readDocument(connection: Connection, body: Readable, signal: AbortSignal): Promise<string> {
  const { text, error, isOverLimit } = await readUpTo(body, LIMITS.documentBytes);
  signal.throwIfAborted();
  if (isOverLimit) throw tooLarge(connection, "a reply", LIMITS.documentBytes);
  if (error) throw networkFailure(connection, error);
  return text;
}

/** As much of an error's body as comes promptly. One that is huge, stalls or drips must not delay a failover. */
export async function readErrorBody(body: Readable): Promise<string> {
  const timer = setTimeout(() => body.destroy(), LINGER_MS);
  const { text } = await readUpTo(body, LIMITS.errorBytes);
  clearTimeout(timer);
  return text;
}

/** Lets an unwanted body end by itself, which keeps its connection for the next request, but not for long. */
export function releaseBody(body: Readable): void {
  if (body.destroyed) return;
  const timer = setTimeout(() => body.destroy(), LINGER_MS).unref();
  body.on("error", () => {}).on("close", () => clearTimeout(timer));
  body.resume();
}

async function readUpTo(
  body: Readable,
  limit: number,
): Promise<{ text: string; isOverLimit: boolean; error: unknown }> {
  const chunks: Buffer[] = [];
  let size = 0;
  let error: unknown;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (thrown) {
    error = thrown;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks)), isOverLimit: size > limit, error };
}
