import { realpathSync } from "node:fs";
import type { Difference, FileHistory, OpenFileHistory, Patch, Restored } from "@understudy/core/internal";
import { findBinary } from "@understudy/process/internal";
import { locate } from "../git/locate.ts";
import { createShadow, type Shadow } from "../git/shadow.ts";
import { type GitPath, toText } from "../paths.ts";
import { type Checkpoint, takeCheckpoint } from "./checkpoint.ts";
import { Comparer } from "./compare.ts";
import { putBack } from "./put-back.ts";
import { joinWriters, type Writer } from "./writers.ts";

/** Each pass can uncover what one more level of the agent's own `.gitignore` files hid. */
const MAX_PASSES = 8;

export const openGitHistory: OpenFileHistory = async (cwd, { keepsContents, runKey, signal }) => {
  const binary = findBinary("git", { pathOnly: true });
  if (!binary) return undefined;
  const place = await locate(binary, cwd, signal);
  const writer = await joinWriters(realpathSync.native(cwd), runKey, keepsContents);
  try {
    return new GitHistory(createShadow(binary, place, writer.path), writer, keepsContents);
  } catch (error) {
    await writer.remove();
    throw error;
  }
};

class GitHistory implements FileHistory<Checkpoint> {
  readonly #shadow: Shadow;
  readonly #writer: Writer;
  readonly #comparer: Comparer;
  readonly #keepsContents: boolean;
  #watchedHead = "";

  constructor(shadow: Shadow, writer: Writer, keepsContents: boolean) {
    this.#shadow = shadow;
    this.#writer = writer;
    this.#comparer = new Comparer(shadow);
    this.#keepsContents = keepsContents;
  }

  checkpoint(previous: Checkpoint | undefined, signal?: AbortSignal): Promise<Checkpoint> {
    return takeCheckpoint(this.#shadow, previous, { keepsContents: this.#keepsContents, signal });
  }

  async compare(before: Checkpoint, after: Checkpoint): Promise<Difference> {
    const changes = await this.#comparer.changes(before, after);
    return {
      changes: changes.map(({ path, change }) => ({ path: this.#fromCwd(path), change })),
      isComplete: after.isComplete,
    };
  }

  async patch(before: Checkpoint, after: Checkpoint): Promise<Patch> {
    const changes = await this.#comparer.changes(before, after);
    const omitted = changes.flatMap(({ path, isKept }) => (isKept ? [] : [this.#fromCwd(path)]));
    return { patch: await this.#comparer.patch(before, after, changes), omitted };
  }

  async watchForWriters(): Promise<void> {
    await this.#writer.watch();
    this.#watchedHead = await this.#shadow.head();
  }

  async restore(before: Checkpoint, after: Checkpoint): Promise<Restored> {
    let patch = "";
    let present = after;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const changes = await this.#comparer.changes(before, present);
      const undoable = changes.filter(({ isKept }) => isKept);
      // The patch comes first: making it reads every blob, so nothing is touched unless all can be put back.
      patch += await this.#comparer.patch(before, present, changes);
      if (undoable.length > 0 && this.#writer.hasCompany()) {
        throw new Error("another run has been writing in the same folder. Give each its own with isolated()");
      }
      await putBack(this.#shadow, before, present, undoable);
      if (undoable.length === 0) {
        const omitted = changes.map(({ path }) => this.#fromCwd(path));
        return { patch, omitted, hasNewCommits: (await this.#shadow.head()) !== this.#watchedHead };
      }
      present = await this.checkpoint(before);
    }
    throw new Error("something keeps changing the files");
  }

  async apply(patch: string): Promise<boolean> {
    const succeeds = (...how: string[]): Promise<boolean> =>
      this.#shadow.git(["apply", "--whitespace=nowarn", ...how], { text: patch }).then(
        () => true,
        () => false,
      );
    // Backwards first: lines that were only added could be added twice.
    return (await succeeds("--reverse", "--check")) || succeeds();
  }

  close(): Promise<void> {
    return this.#writer.remove();
  }

  #fromCwd(path: GitPath): string {
    return toText(path.slice(this.#shadow.prefix.length));
  }
}
