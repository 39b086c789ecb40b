import { join } from "node:path";
import { type CliFailure, readRecords } from "@understudy/runtime-cli-generic/internal";
import { fieldsOf, listOf, stringOf } from "../record-fields.ts";

const BLOCKED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII/;

/**
 * Gemini CLI 0.72.0 reports success for any reply that has some text, even one that was blocked, reached the output
 * limit, or broke off after a tool call. Only its record of the responses says how the last one ended.
 */
export function unfinishedReply(runFolder: string): CliFailure | undefined {
  const records = readRecords(join(runFolder, "responses.jsonl")).map(fieldsOf);
  const reply = records.findLast(({ method }) => method === "generateContentStream");
  if (!reply) return undefined;
  const candidates = listOf(reply.response).flatMap((chunk) => listOf(chunk.candidates));
  const reason = stringOf(candidates.findLast(({ finishReason }) => finishReason)?.finishReason);
  if (reason === "STOP") return undefined;
  if (reason && BLOCKED.test(reason)) return { kind: "refused", message: `The model's reply was blocked (${reason}).` };
  const message = `The answer was cut off (${reason ?? "the stream ended early"}). Try again, or ask for less at a time.`;
  return { kind: "protocol", scope: "request", message };
}
