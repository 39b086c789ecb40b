import { join } from "node:path";
import { recordOf, stringOf } from "@understudy/core/internal";
import { namesIn, readRecords } from "@understudy/runtime-cli-generic/internal";

/** Where it keeps the sessions of the run's folder. */
export function chatsFolder(home: string): string {
  const state = join(home, ".gemini");
  // The home is private, so its registry names this run's folder alone.
  const [project] = Object.values(recordOf(recordOf(readRecords(join(state, "projects.json"))[0]).projects));
  return join(state, "tmp", stringOf(project) ?? "", "chats");
}

/** The model's last message as the session's file has it. */
export function lastKeptMessage(home: string, sessionId: string): string | undefined {
  const chats = chatsFolder(home);
  const file = namesIn(chats).findLast((name) => name.endsWith(`-${sessionId.slice(0, 8)}.jsonl`));
  const records = file === undefined ? [] : readRecords(join(chats, file)).map(recordOf);
  return stringOf(records.findLast(({ type }) => type === "gemini")?.content);
}
