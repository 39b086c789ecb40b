import { join } from "node:path";
import { recordOf, stringOf } from "@understudy/core/internal";
import { namesIn, readRecords } from "@understudy/runtime-cli-generic/internal";

/** The model's last message as the session's file has it. */
export function lastKeptMessage(home: string, sessionId: string): string | undefined {
  const state = join(home, ".gemini");
  // The home is private, so its registry names this run's folder alone.
  const [project] = Object.values(recordOf(recordOf(readRecords(join(state, "projects.json"))[0]).projects));
  const chats = join(state, "tmp", stringOf(project) ?? "", "chats");
  const file = namesIn(chats).findLast((name) => name.endsWith(`-${sessionId.slice(0, 8)}.jsonl`));
  const records = file === undefined ? [] : readRecords(join(chats, file)).map(recordOf);
  return stringOf(records.findLast(({ type }) => type === "gemini")?.content);
}
