import { readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { fieldsOf } from "../git/run-git.ts";
import type { Shadow } from "../git/shadow.ts";
import { forEachPaced } from "../pace.ts";
import { type GitPath, onDisk, toGitPath } from "../paths.ts";

export interface Walked {
  readonly files: GitPath[];
  readonly folders: GitPath[];
  readonly ignored: GitPath[];
  /** Folders that could not be listed, or that lay past the limit. */
  readonly closed: GitPath[];
}

/**
 * Lists what git does not track yet, from `tops` down, shallow entries first. Git's own listing would leave out empty
 * folders and stop at a repository inside this one, so it is only asked what is ignored.
 */
export async function walk(
  shadow: Shadow,
  tops: readonly GitPath[],
  maxEntries: number,
  signal: AbortSignal | undefined,
): Promise<Walked> {
  const walked: Walked = { files: [], folders: [], ignored: [], closed: [] };
  // When `cwd` holds the temporary folder, every run's own files would count as changes.
  const ours = toGitPath(
    relative(shadow.root, join(realpathSync.native(tmpdir()), "understudy-")).replaceAll(sep, "/"),
  );
  let room = maxEntries;
  let level = tops;
  while (level.length > 0) {
    const ignored = await ignoredAmong(shadow, level, signal);
    const below: GitPath[] = [];
    await forEachPaced(level, signal, (path) => {
      const isFolder = path.endsWith("/");
      if (ignored.has(asPathspec(path)) || (isFolder && isNamedLike(ours, path))) return void walked.ignored.push(path);
      if (!isFolder) return void walked.files.push(path);
      const entries = room > 0 ? entriesOf(shadow.root, path) : undefined;
      if (!entries || entries.length > room) return void walked.closed.push(path);
      room -= entries.length;
      walked.folders.push(path);
      for (const entry of entries) below.push(entry);
    });
    level = below;
  }
  return walked;
}

function isNamedLike(start: GitPath, folder: GitPath): boolean {
  return folder.startsWith(start) && /^(run|rollback|copy)-[\da-f]{8}/.test(folder.slice(start.length));
}

async function ignoredAmong({ git }: Shadow, paths: readonly GitPath[], signal?: AbortSignal): Promise<Set<string>> {
  const call = { paths: paths.map(asPathspec), signal, answers: [1] };
  return new Set(fieldsOf(await git(["check-ignore", "--no-index", "-z", "--stdin"], call)));
}

/** A leading colon would be read as magic, and with its final slash a folder would match `folder/*`. */
function asPathspec(path: GitPath): string {
  return `./${path.replace(/\/$/, "")}`;
}

function entriesOf(root: string, folder: GitPath): GitPath[] | undefined {
  try {
    return readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: "latin1" })
      .filter(({ name }) => name.toLowerCase() !== ".git")
      .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
  } catch {
    return undefined;
  }
}
