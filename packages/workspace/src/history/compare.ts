import { isUtf8 } from "node:buffer";
import type { FileChange } from "@understudy/core";
import { fieldsOf } from "../git/run-git.ts";
import type { Shadow } from "../git/shadow.ts";
import { type GitPath, parentsOf, toText } from "../paths.ts";
import { type Checkpoint, statusesOf } from "./checkpoint.ts";

export interface PathChange {
  readonly path: GitPath;
  readonly change: FileChange["change"];
  /** Whether both checkpoints hold its contents, so that it can be in a patch and be undone. */
  readonly isKept: boolean;
}

const CHANGES: Readonly<Record<string, FileChange["change"]>> = { A: "created", D: "deleted" };

/** Compares the checkpoints of one shadow. */
export class Comparer {
  readonly #shadow: Shadow;
  /** By index file. A tree is written only when two of them differ. */
  readonly #trees = new Map<string, string>();

  constructor(shadow: Shadow) {
    this.#shadow = shadow;
  }

  async changes(before: Checkpoint, after: Checkpoint): Promise<PathChange[]> {
    const changes = new Map<GitPath, PathChange>();
    for (const [path, status] of statusesOf({ stdout: await this.#diff(before, after, ["-z", "--name-status"]) })) {
      changes.set(path, { path, change: CHANGES[status] ?? "modified", isKept: true });
    }
    const stamped = [...new Set([...before.stamps.keys(), ...after.stamps.keys()])].filter(
      (path) => before.stamps.get(path) !== after.stamps.get(path),
    );
    if (stamped.length > 0) {
      const [earlier, later] = await Promise.all([this.#pathsIn(before), this.#pathsIn(after)]);
      for (const path of stamped) {
        const change = earlier.has(path) ? (later.has(path) ? "modified" : "deleted") : "created";
        changes.set(path, { path, change, isKept: false });
      }
    }
    return [...changes.values()].sort((first, second) => (first.path < second.path ? -1 : 1));
  }

  /** Its paths start at the top of the repository: in a subfolder, `git apply` would silently skip any others. */
  async patch(before: Checkpoint, after: Checkpoint, changes: readonly PathChange[]): Promise<string> {
    // Where a folder takes a link's place or the reverse, `git apply` refuses a rename and takes a deletion.
    const folders = new Set(changes.flatMap(({ path }) => parentsOf(path)));
    const renames = changes.some(({ path }) => folders.has(`${path}/`)) ? "--no-renames" : "--find-renames";
    const format = ["--binary", "--full-index", renames];
    const patch = await this.#diff(before, after, format);
    if (isText(patch)) return toText(patch);
    // A string cannot hold a Latin-1 file's lines, so those files go in git's binary form.
    const binary = partsOf(await this.#diff(before, after, format, ["diff.default.binary=true"]));
    const parts = partsOf(patch);
    const isAligned = parts.every((part, position) => headerOf(part) === headerOf(binary[position] ?? ""));
    return toText(binary.map((part, at) => (isAligned && isText(parts[at] ?? "") ? parts[at] : part)).join(""));
  }

  async #diff(before: Checkpoint, after: Checkpoint, format: string[], settings: string[] = []): Promise<string> {
    if (before.index === after.index) return "";
    const trees = await Promise.all([this.#treeOf(before), this.#treeOf(after)]);
    return (await this.#shadow.git(["diff-tree", "-r", ...format, ...trees], { settings })).stdout;
  }

  async #treeOf({ index }: Checkpoint): Promise<string> {
    const tree =
      this.#trees.get(index) ?? (await this.#shadow.git(["write-tree", "--missing-ok"], { index })).stdout.trim();
    this.#trees.set(index, tree);
    return tree;
  }

  async #pathsIn({ index, stamps }: Checkpoint): Promise<Set<GitPath>> {
    return new Set([...fieldsOf(await this.#shadow.git(["ls-files", "-z"], { index })), ...stamps.keys()]);
  }
}

/** Git looks for a NUL only near the start of a file, and not every database or terminal keeps one. */
function isText(bytes: string): boolean {
  return !bytes.includes("\0") && isUtf8(Buffer.from(bytes, "latin1"));
}

function partsOf(patch: string): string[] {
  return patch.split(/(?<=\n)(?=diff --git )/);
}

function headerOf(part: string): string {
  return part.slice(0, part.indexOf("\n"));
}
