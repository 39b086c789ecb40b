import type { ToolCall } from "../../contract/tool.ts";
import { changesBetween, type FileChange, type FolderSnapshot, snapshotFolder } from "./folder-snapshot.ts";

/** An attempt that the next one needs to know about. */
export interface EarlierAttempt {
  readonly runtime: string;
  /** Why it ended: an error's kind, or the caller's reason for rejecting its answer. */
  readonly ending: string;
  readonly toolCalls: readonly ToolCall[];
  readonly lastText: string | undefined;
}

/** What a run has done so far, shared by all of its chains. */
export class HandoffRecord {
  readonly attempts: EarlierAttempt[] = [];
  files: readonly FileChange[] = [];
  areFilesComplete = true;
  hasSideEffects = false;
  #watched: { readonly cwd: string; readonly before: FolderSnapshot | undefined } | undefined;

  /** Notes the folder's state, once, before the first attempt that could change it. */
  async watch(cwd: string): Promise<void> {
    this.#watched ??= { cwd, before: await snapshotFolder(cwd) };
  }

  /** Brings `files` up to date, and says whether they changed since the last look. */
  async rescan(): Promise<boolean> {
    const before = this.#watched?.before;
    const after = this.#watched && before && (await snapshotFolder(this.#watched.cwd));
    if (!before || !after) return false;
    const earlier = JSON.stringify(this.files);
    this.files = changesBetween(before, after);
    this.areFilesComplete = before.isComplete && after.isComplete;
    return JSON.stringify(this.files) !== earlier;
  }
}
