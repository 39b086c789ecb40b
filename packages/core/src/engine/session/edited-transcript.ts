import { compact } from "../../contract/json.ts";
import type { Message, Session } from "../../contract/session.ts";

/** Marks both ends of a transcript whose first message is at position `start`. */
export function edgesOf(transcript: readonly Message[], start: number): NonNullable<Session["edges"]> {
  return { start, first: checksum(transcript.slice(0, 1)), last: checksum(transcript.slice(-2)) };
}

/**
 * Apps cut a transcript to save room, to go back a turn or to clear it. Tool work is found by position, so this
 * counts the messages again, and forgets the work of those that were cut from the end.
 */
export function afterEdits(given: Session): Session {
  const { edges, work, earlierVendors, messageCount: _, ...rest } = given;
  if (!edges) return given;
  const { first, last } = edgesOf(given.transcript, 0);
  if (last === edges.last) return given;
  if (first !== edges.first) return rest;
  const messageCount = edges.start + given.transcript.length;
  return compact({
    ...rest,
    messageCount,
    work: work?.filter(({ position }) => position < messageCount),
    earlierVendors: earlierVendors?.filter(({ seen = 0 }) => seen <= messageCount),
  });
}

function checksum(messages: readonly Message[]): number {
  const text = messages.map((message) => message.text).join("\n");
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) >>> 0;
  return sum;
}
