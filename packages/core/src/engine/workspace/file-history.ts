import type { FileChange } from "../../contract/action.ts";

export interface Difference {
  /** In the order of their paths. */
  readonly changes: readonly FileChange[];
  /** False when a folder was too large to check in full, or could not be read. */
  readonly isComplete: boolean;
}

export interface Patch {
  /** What `git apply` takes. */
  readonly patch: string;
  /** Changed files that it lacks, because they are too large or cannot be read. */
  readonly omitted: readonly string[];
}

/** `patch` is what was undone, and `omitted` what is still changed. */
export interface Restored extends Patch {
  /** The repository's `HEAD` has moved, and stays where it is. */
  readonly hasNewCommits: boolean;
}

/** The states that one folder goes through in one run. Its methods are called one at a time. */
export interface FileHistory<Checkpoint = unknown> {
  /** `previous` is the latest checkpoint, if there is one. */
  checkpoint(previous: Checkpoint | undefined, signal: AbortSignal): Promise<Checkpoint>;
  compare(before: Checkpoint, after: Checkpoint): Promise<Difference>;
  /** Only where the files' contents are kept. */
  patch?(before: Checkpoint, after: Checkpoint): Promise<Patch>;
  /** Called before an attempt that may be rolled back. `restore` refuses if another run writes here from now on. */
  watchForWriters?(): Promise<void>;
  /** Takes the folder from `after`, its present state, back to `before`. It cannot be aborted. */
  restore?(before: Checkpoint, after: Checkpoint): Promise<Restored>;
  /** Makes the files hold a patch's edits, unless they already do. False, with nothing changed, if it does not apply. */
  apply?(patch: string): Promise<boolean>;
  /** Never throws. */
  close?(): Promise<void>;
}

export interface HistoryOptions {
  /** For `patch` and `restore`. */
  readonly keepsContents: boolean;
  /** The same for all of one run's histories, which are not other writers to each other. */
  readonly runKey: string;
  readonly signal: AbortSignal;
}

/** `undefined` where there is no `git`. */
export type OpenFileHistory = (cwd: string, options: HistoryOptions) => Promise<FileHistory | undefined>;
