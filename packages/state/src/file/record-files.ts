import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { decodeRecord, type StoredRecord } from "../stored-record.ts";

const RECORD_NAME = /^[0-9a-f]{64}\.json$/;

/** A digest names the file, so a key's length, letter case and characters mean nothing to the file system. */
export function pathOf(dir: string, key: string): string {
  // JSON keeps lone surrogates apart, which UTF-8 would not.
  return join(dir, folderOf(key), `${createHash("sha256").update(JSON.stringify(key)).digest("hex")}.json`);
}

/** Keys are grouped by their first word, so that listing health does not read the ledger. */
function folderOf(key: string): string {
  return `records-${/^[a-z]{0,16}/.exec(key)?.[0]}`;
}

export async function readRecord(path: string): Promise<StoredRecord | undefined> {
  const bytes = await unlessMissing(readFile(path));
  return bytes && decodeRecord(new TextDecoder().decode(bytes), `The state file ${path}`);
}

/** The files that may hold a key with this prefix. */
export async function filesUnder(dir: string, prefix: string): Promise<string[]> {
  const folders = ((await unlessMissing(readdir(dir))) ?? []).filter((name) => name.startsWith(folderOf(prefix)));
  return (await Promise.all(folders.map((folder) => filesIn(join(dir, folder))))).flat();
}

export function filesBeside(path: string): Promise<string[]> {
  return filesIn(dirname(path));
}

async function filesIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => RECORD_NAME.test(name)).map((name) => join(folder, name));
}

/** `undefined` when the operation failed because a file or folder is not there. */
export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
