import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessMissing } from "./record-files.ts";

// A writer holds `<file>.lock/` while its claim is the only folder in it, and commits by renaming through that claim.
// Removing a claim therefore also takes away its owner's means to commit. That makes it safe to break the lock of a
// process that only looks dead, which a lock file with a timeout is not: there, a paused writer would undo later writes.

const BREAK_CLAIM_AFTER_MS = 2000;
const GIVE_UP_AFTER_MS = 20_000;
const MAX_BACKOFF_MS = 50;

/** Atomically writes `text` to `path` (or removes the file) if `condition` holds at that moment, and says whether it did. */
export async function replaceFile(
  path: string,
  text: string | undefined,
  condition: () => Promise<boolean>,
): Promise<boolean> {
  const lock = `${path}.lock`;
  const firstSeen = new Map<string, number>();
  const deadline = performance.now() + GIVE_UP_AFTER_MS;
  // Asking before each try lets the losers of a race leave without ever taking the lock.
  for (let round = 1; await condition(); round++) {
    if (await isFree(lock, firstSeen)) {
      const claim = join(lock, randomUUID());
      try {
        if (await unlessMissing(commit(claim, path, text, condition))) return true;
      } finally {
        await release(claim);
      }
    }
    if (performance.now() > deadline) throw new Error(`${path} stayed locked for ${GIVE_UP_AFTER_MS / 1000} s.`);
    await sleep(Math.random() * Math.min(2 ** round, MAX_BACKOFF_MS));
  }
  return false;
}

async function commit(
  claim: string,
  path: string,
  text: string | undefined,
  condition: () => Promise<boolean>,
): Promise<boolean> {
  // Not one recursive call: Node's reports ENOTDIR when another writer removes the empty lock under it.
  await mkdir(dirname(claim), 0o700).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return mkdir(dirname(path), { recursive: true, mode: 0o700 });
    if (error.code !== "EEXIST") throw error;
  });
  await mkdir(claim, 0o700);
  const claims = await readdir(dirname(claim));
  if (claims.some((name) => name !== basename(claim)) || !(await condition())) return false;
  const staged = join(claim, "record");
  if (text === undefined) {
    await rename(path, staged);
  } else {
    await writeFile(staged, text, { mode: 0o600, flush: true });
    await rename(staged, path);
  }
  return true;
}

/** Breaks the claims that have stood too long, by this process's own clock. */
async function isFree(lock: string, firstSeen: Map<string, number>): Promise<boolean> {
  const claims = (await unlessMissing(readdir(lock))) ?? [];
  for (const name of claims) {
    const since = firstSeen.get(name) ?? performance.now();
    firstSeen.set(name, since);
    if (performance.now() - since > BREAK_CLAIM_AFTER_MS) await release(join(lock, name));
  }
  return claims.length === 0;
}

/** Never fails: whatever is left behind is broken by the next writer. */
async function release(claim: string): Promise<void> {
  await rmdir(claim)
    .catch(() => rm(claim, { recursive: true, force: true }))
    .then(() => rmdir(dirname(claim)))
    .catch(() => {});
}
