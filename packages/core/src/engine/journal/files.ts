import type { ChangedFiles } from "../../contract/action.ts";
import { compact } from "../../contract/json.ts";
import { attemptsOf } from "./attempts.ts";
import type { FilesEntry, JournalEntry } from "./entries.ts";

export function changedFilesOf(entries: readonly JournalEntry[]): ChangedFiles {
  const { changes, patch } = entries.findLast((entry) => entry.type === "files") ?? {};
  return compact({ changes, patch });
}

/** All that is left of the latest private copy that ended in good order. */
export function patchOfCopy(entries: readonly JournalEntry[]): string | undefined {
  return entries.findLast((entry): entry is FilesEntry => entry.type === "files" && entry.inCopy === true)?.patch;
}

/** What a reader must add if the journal ends here: a private copy dies with its host, and its edits with it. */
export function lostWithCopy(entries: readonly JournalEntry[]): JournalEntry[] {
  const last = entries.findLastIndex(({ type }) => type === "copy" || type === "files");
  if (entries[last]?.type !== "copy") return [];
  return [{ type: "rollback", attemptCount: attemptsOf(entries.slice(last)).length }, { type: "files" }];
}
