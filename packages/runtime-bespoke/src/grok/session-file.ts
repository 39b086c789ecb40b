import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { type Fields, recordOf } from "@understudy/core/internal";
import { type CliTurn, readRecords } from "@understudy/runtime-cli-generic/internal";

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
  const records = readRecords(file).map(recordOf);
  const prompt = records.findLastIndex((record) => record.prompt_index !== undefined);
  return records.slice(prompt + 1).filter(({ type }) => type === "assistant");
}
