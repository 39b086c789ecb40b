import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { type CliTurn, readRecords } from "@understudy/runtime-cli-generic/internal";
import { type Fields, fieldsOf } from "../record-fields.ts";

const newSessions = new WeakMap<CliTurn, string>();

/** We name a new session ourselves, so that it can be found even when the CLI prints nothing. */
export function sessionIdOf(turn: CliTurn): string {
  const id = turn.resume?.id ?? newSessions.get(turn) ?? randomUUID();
  newSessions.set(turn, id);
  return id;
}

/** The model's messages since the last prompt, as the session's file has them. */
export function keptMessages(turn: CliTurn): Fields[] {
  const file = `${join(turn.home ?? turn.tmp, "sessions")}/*/${sessionIdOf(turn)}/chat_history.jsonl`;
  const records = readRecords(file).map(fieldsOf);
  const prompt = records.findLastIndex((record) => record.prompt_index !== undefined);
  return records.slice(prompt + 1).filter(({ type }) => type === "assistant");
}
