import { access, constants, mkdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { AgentRuntime, ChainOptions, ChangedFiles } from "@understudy/core";
import { messageOf } from "@understudy/core/internal";
import { invalid } from "../invocation.ts";
import { note } from "../terminal/output.ts";
import { oneLine } from "../terminal/printable.ts";

export interface WorkspaceFlags {
  readonly check?: string;
  readonly retries?: number;
  readonly rollback?: boolean;
  readonly isolate?: boolean;
  readonly patch?: string;
  readonly permission?: string;
  readonly session?: string;
  readonly json?: boolean;
}

const MAX_LISTED_FILES = 20;

/** Refuses flags that would waste a run, before anything is spent. */
export async function chainOptionsOf(flags: WorkspaceFlags): Promise<ChainOptions> {
  const { check: line, retries, rollback, isolate, patch } = flags;
  if (line?.trim() === "") throw invalid('--check needs a command, such as --check "npm test".');
  if (retries !== undefined && line === undefined) throw invalid("--retries needs --check, whose failures it counts.");
  if (isolate && patch === undefined && !flags.json && !flags.session && flags.permission !== "read-only") {
    throw invalid("--isolate removes its copy at the end. Add --patch FILE to keep the work.");
  }
  if (patch !== undefined) await checkWritable(patch);
  return {
    accept:
      line === undefined ? undefined : async (_, request) => (await import("./check-command.ts")).check(line, request),
    acceptRetries: retries,
    afterSideEffects: rollback ? "rollback" : undefined,
    patches: patch !== undefined,
  };
}

export async function isolatedIfAsked(agent: AgentRuntime, { isolate }: WorkspaceFlags): Promise<AgentRuntime> {
  return isolate ? (await import("@understudy/workspace")).isolated(agent) : agent;
}

async function checkWritable(path: string): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined);
    if (path === "" || existing?.isDirectory()) throw new Error("it is not a file's name");
    await access(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw invalid(`Cannot write the patch to ${path}: ${messageOf(error)}`);
  }
}

/** Lists the changed files and saves the patch, however the run ended. False when it could not be saved. */
export async function reportFiles({ changes = [], patch }: ChangedFiles, flags: WorkspaceFlags): Promise<boolean> {
  if (changes.length > 0) {
    note(`${changes.length} ${changes.length === 1 ? "file" : "files"} changed${flags.isolate ? " in the copy" : ""}:`);
  }
  for (const { change, path } of changes.slice(0, MAX_LISTED_FILES)) note(`  ${change.padEnd(8)} ${oneLine(path)}`);
  if (changes.length > MAX_LISTED_FILES) note(`  and ${changes.length - MAX_LISTED_FILES} more`, "dim");
  if (flags.patch === undefined || patch === undefined) return true;
  try {
    await writeFile(flags.patch, patch);
    note(`The patch is in ${flags.patch}${patch ? "" : ", and is empty"}.`, "dim");
    return true;
  } catch (error) {
    note(`error: The patch could not be saved: ${messageOf(error)}`, "red");
    return false;
  }
}

/** Saves what a rollback undid, and says where. */
export async function keepUndone(home: string, patch: string): Promise<string> {
  const path = join(home, "undone", `${Date.now()}-${process.pid}.patch`);
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, patch);
    return `saved in ${path}`;
  } catch (error) {
    return `could not be saved: ${messageOf(error)}`;
  }
}
