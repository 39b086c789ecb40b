import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "@understudy/core/internal";
import { type Fields, fieldsOf } from "../record-fields.ts";

const MAX_FILE_BYTES = 8 * 2 ** 20;

/** A lock that its holder has not touched for `stale` ms is taken over, and the retries outlast that. */
const LOCK_OPTIONS = {
  realpath: false,
  stale: 10_000,
  retries: { retries: 300, factor: 1.3, minTimeout: 10, maxTimeout: 100, randomize: true },
};

/** Empty when there is no file. Throws for one that is anything but a JSON object. */
export async function readSettings(path: string): Promise<Fields> {
  try {
    if ((await stat(path)).size > MAX_FILE_BYTES) throw new Error("it is larger than 8 MiB");
    // Fatal, since writing back what did not decode would damage it.
    const settings: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)));
    if (isRecord(settings)) return settings;
    throw new Error("it does not hold a JSON object");
  } catch (error) {
    if (fieldsOf(error).code === "ENOENT") return {};
    // The parser's own message quotes the file, which may hold a secret.
    throw error instanceof SyntaxError ? new Error("it is not valid JSON") : error;
  }
}

/**
 * Applies `change` under a lock that other processes respect, and swaps the file in whole. A file that is already
 * right, or that cannot be read, is not written. `change` may be called twice.
 */
export async function updateSettings(path: string, change: (settings: Fields) => Fields): Promise<Fields> {
  const seen = await readSettings(path);
  if (isDeepStrictEqual(change(seen), seen)) return seen;

  const [{ default: lockfile }, { default: writeAtomically }] = await Promise.all([
    import("proper-lockfile"),
    import("write-file-atomic"),
  ]);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  let lost: Error | undefined;
  const onCompromised = (error: Error): void => {
    lost = error;
  };
  const release = await lockfile.lock(path, { ...LOCK_OPTIONS, onCompromised });
  try {
    const changed = change(await readSettings(path));
    if (lost) throw lost;
    await writeAtomically(path, `${JSON.stringify(changed, null, 2)}\n`);
    return changed;
  } finally {
    if (!lost) await release();
  }
}
