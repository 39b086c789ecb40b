import { join } from "node:path";
import { type Fields, recordOf, recordsOf, stringOf } from "@understudy/core/internal";
import { type CliFailure, readRecords } from "@understudy/runtime-cli-generic/internal";

const BLOCKED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII/;

/**
 * Gemini CLI 0.72.0 reports success for any reply that has some text, even one that was blocked, reached the output
 * limit, or broke off after a tool call. Only its record of the responses says how the last one ended.
 */
export function unfinishedReply(runFolder: string): CliFailure | undefined {
  const records = readRecords(join(runFolder, "responses.jsonl")).map(recordOf);
  const reply = records.findLast(({ method }) => method === "generateContentStream");
  return reply && replyFailure(reply);
}

export function replyFailure(reply: Fields): CliFailure | undefined {
  const candidates = recordsOf(reply.response).flatMap((chunk) => recordsOf(chunk.candidates));
  const reason = stringOf(candidates.findLast(({ finishReason }) => finishReason)?.finishReason);
  if (reason === "STOP") return undefined;
  if (reason && BLOCKED.test(reason)) return { kind: "refused", message: `The model's reply was blocked (${reason}).` };
  const message = `The answer was cut off (${reason ?? "the stream ended early"}). Try again, or ask for less at a time.`;
  return { kind: "protocol", scope: "request", message };
}
