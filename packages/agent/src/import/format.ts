import type { Message } from "@understudy/core";
import type { Fields } from "@understudy/core/internal";
import type { Step, StepLog } from "./steps.ts";

/** How one CLI keeps its conversations under its `home`. */
export interface TranscriptFormat {
  /** The files that may hold a conversation of this folder. */
  files(home: string, cwd: string): Promise<string[]>;
  /** Whose file it is, by one of its first rows. `undefined` when this row does not say. */
  header(row: Fields, file: string): Header | undefined;
  reader(log: StepLog): Reader;
  /** Absent when we cannot hand it a conversation. */
  readonly opener?: Opener;
}

export interface Header {
  readonly id: string;
  /** Unset when `files` has settled that. */
  readonly cwd?: string | undefined;
  readonly isSubagent: boolean;
}

export interface Reader {
  /** `false` for a message of a shape that it does not know. Bookkeeping is passed over. */
  read(row: Fields): boolean;
  steps(): Step[];
}

export interface Opener {
  /** A new transcript that holds these messages, and its path under the home. */
  transcript(id: string, cwd: string, messages: readonly Message[], home: string): { path: string; rows: unknown[] };
  /** The arguments that open it in the CLI's own interface. */
  resume(id: string): string[];
}
