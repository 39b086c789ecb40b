import { constants, type Stats } from "node:fs";
import { chmod, copyFile, lstat, mkdir, readdir, readlink, symlink, utimes, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin, toGitPath, toText } from "../paths.ts";

export interface TreeCopy {
  /** The whole tree, by which links are judged. */
  readonly source: string;
  readonly target: string;
  readonly signal: AbortSignal;
  /** Receives what could not be read, from the top of the tree. */
  readonly skipped: string[];
  /** Whether to leave out a file or folder. */
  readonly excludes: (path: string) => boolean;
}

/** Enough to keep the thread pool busy, and few enough to leave room in its queue for the host's other work. */
const WORKERS = 8;

/** Paths here have one character for each byte, since a name need not be UTF-8. */
const bytes = (path: string): Buffer => Buffer.from(path, "latin1");

/**
 * Copies `from` into `to`, ignored files too: tests need their dependencies. Links to those would not do, since a
 * write through one changes the original, and a monorepo's packages would resolve to the original's sources.
 */
export async function copyTree(from: string, to: string, copy: TreeCopy): Promise<void> {
  type Job = readonly [from: string, to: string];
  const [source, target] = [toGitPath(copy.source), toGitPath(copy.target)];
  let level: Job[] = [[toGitPath(from), toGitPath(to)]];
  let below: Job[] = [];

  async function copyEntry([path, made]: Job): Promise<void> {
    const stats = await lstat(bytes(path));
    if (stats.isSymbolicLink()) {
      await symlink(bytes(repointed(await readlink(bytes(path), "latin1"), path, source, target)), bytes(made));
    } else if (stats.isFile()) {
      await copyFile(bytes(path), bytes(made), constants.COPYFILE_FICLONE);
      // Build tools go by these.
      await utimes(bytes(made), stats.atimeMs / 1000, stats.mtimeMs / 1000);
    } else if (stats.isDirectory()) {
      const names = await readdir(bytes(path), "latin1");
      await makeFolder(made, stats);
      if (await borrowObjects(path, made, names)) return;
      for (const name of names) below.push([join(path, name), join(made, name)]);
    }
  }

  async function work(): Promise<void> {
    for (let job = level.pop(); job; job = level.pop()) {
      copy.signal.throwIfAborted();
      if (copy.excludes(toText(job[0]))) continue;
      const name = toText(relative(source, job[0]));
      await copyEntry(job).catch((error: NodeJS.ErrnoException) => {
        if (error.code === "EACCES") copy.skipped.push(name);
        else if (error.code !== "ENOENT") throw error;
      });
    }
  }

  for (; level.length > 0; [level, below] = [below, []]) {
    // Every worker has stopped before the caller removes the copy.
    for (const result of await Promise.allSettled(Array.from({ length: WORKERS }, work))) {
      if (result.status === "rejected") throw result.reason;
    }
  }
}

async function makeFolder(path: string, { mode }: Stats): Promise<void> {
  await mkdir(bytes(path), { recursive: true });
  await chmod(bytes(path), mode | 0o700);
}

/** A repository's objects are its bulk, and never change. */
async function borrowObjects(folder: string, made: string, names: readonly string[]): Promise<boolean> {
  const isObjects = /[\\/]\.git[\\/](.*[\\/])?objects$/.test(made);
  if (!isObjects || !names.includes("pack") || !names.includes("info")) return false;
  for (const name of ["info", "pack"]) await mkdir(bytes(join(made, name)));
  await writeFile(bytes(join(made, "info", "alternates")), bytes(`${folder}\n`));
  return true;
}

/** A link into the tree leads into the copy, and one out of it leads where it did. */
function repointed(link: string, at: string, source: string, target: string): string {
  const end = resolve(dirname(at), link);
  if (!isWithin(source, end)) return end;
  return isAbsolute(link) ? join(target, relative(source, end)) : link;
}
