import type { FileChange } from "../../contract/action.ts";
import { changesBetween, type FolderSnapshot, snapshotFolder } from "./folder-snapshot.ts";

export interface FolderChanges {
  readonly changes: readonly FileChange[];
  readonly isComplete: boolean;
}

/** Follows a run's folder from attempt to attempt. */
export class FolderWatch {
  #last: { readonly cwd: string; readonly snapshot: FolderSnapshot | undefined } | undefined;

  /** Call before an attempt that could change the folder. */
  async before(cwd: string): Promise<void> {
    if (this.#last?.cwd !== cwd) this.#last = { cwd, snapshot: await snapshotFolder(cwd) };
  }

  /** What has changed since the last look. `undefined` when the folder is not being watched. */
  async after(): Promise<FolderChanges | undefined> {
    const { cwd, snapshot: before } = this.#last ?? {};
    const snapshot = cwd !== undefined && before && (await snapshotFolder(cwd));
    if (!snapshot) return undefined;
    this.#last = { cwd, snapshot };
    return { changes: changesBetween(before, snapshot), isComplete: before.isComplete && snapshot.isComplete };
  }
}
