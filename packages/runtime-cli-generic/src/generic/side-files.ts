import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "@understudy/core/internal";

const POLL_MS = 40;
const MAX_FILE_BYTES = 64 * 2 ** 20;

/** The records of a JSON or JSONL file. One folder of `path` may be `*`. None when it cannot be read. */
export function readRecords(path: string): unknown[] {
  const [folder = "", rest] = path.split("/*/");
  const file =
    rest === undefined
      ? path
      : listFolder(folder)
          .map((child) => join(child, rest))
          .find(existsSync);
  const text = file === undefined ? "" : readText(file);
  const whole = parseJson(text);
  return whole === undefined ? text.split("\n").flatMap((line) => parseJson(line) ?? []) : [whole];
}

export interface Watcher {
  /** Looks now, without waiting for the next round. */
  poll(): void;
  stop(): void;
}

/** Hands over each JSON file that appears in a folder, once. */
export function watchRecords(folder: string, onRecord: (record: unknown) => void): Watcher {
  mkdirSync(folder, { recursive: true });
  const seen = new Set<string>();
  function poll(): void {
    for (const file of listFolder(folder)) {
      // One that does not parse is still being written.
      const record = seen.has(file) ? undefined : parseJson(readText(file));
      if (record === undefined) continue;
      seen.add(file);
      onRecord(record);
    }
  }
  // Polled, because a busy host runs out of file watchers.
  const timer = setInterval(poll, POLL_MS);
  return { poll, stop: () => clearInterval(timer) };
}

/** The names in a folder, sorted. None when it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function listFolder(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}

// The run can write where these files are, so a link or a pipe in their place is not followed.
function readText(file: string): string {
  try {
    const found = lstatSync(file);
    return found.isFile() && found.size <= MAX_FILE_BYTES ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
