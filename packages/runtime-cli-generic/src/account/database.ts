import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

/**
 * What the sandbox needs to let SQLite write in `folder`. A journal is a new file beside the database, so the folder
 * must be writable. All else that is in it stays read-only: Kiro keeps scripts there that the user's shell runs.
 */
export function databaseAccess(folder: string): { writable: string[]; readOnly: string[] } {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const others = readdirSync(folder).filter((name) => !/\.sqlite3?(-\w+)?$/.test(name));
    return { writable: [folder], readOnly: others.map((name) => join(folder, name)) };
  } catch {
    // The user's home is read-only, in the sandbox or out of it.
    return { writable: [], readOnly: [] };
  }
}
