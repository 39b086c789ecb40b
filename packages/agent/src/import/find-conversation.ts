import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { expandHome } from "@understudy/accounts/internal";
import type { Warning } from "@understudy/core";
import { CATALOG, findRuntime } from "@understudy/core/catalog";
import { invalid, messageOf, quote } from "@understudy/core/internal";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { rowsOf } from "./files.ts";
import type { Header, TranscriptFormat } from "./format.ts";
import { gemini } from "./gemini.ts";
import { StepLog } from "./steps.ts";
import { type Imported, toSession } from "./to-session.ts";

export const FORMATS: Readonly<Record<Source, TranscriptFormat>> = { claude, codex, gemini };
const MAX_HEADER_ROWS = 100;
const SAFE_ID = /^[A-Za-z0-9][\w-]{0,99}$/;

export type Source = "claude" | "codex" | "gemini";

export interface Search {
  /** Default: all that can be read. */
  readonly runtime?: string | undefined;
  readonly cwd: string;
  readonly id?: string | undefined;
  readonly configDir?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Conversation extends Omit<Imported, "lost"> {
  readonly runtime: Source;
  readonly updatedAt: number;
  readonly warnings: readonly Warning[];
}

interface Candidate {
  readonly runtime: Source;
  readonly file: string;
  readonly updatedAt: number;
}

export function homeOf(runtime: Source, configDir?: string): string {
  const { variable = "", path = "~" } = CATALOG[runtime].home ?? {};
  return resolve(expandHome(configDir || process.env[variable] || path));
}

/** The latest conversation in `cwd` in which something was asked. Rejects `invalid_request` when there is none. */
export async function findConversation({ runtime, cwd: given, id, configDir, signal }: Search): Promise<Conversation> {
  const sources = runtime === undefined ? (Object.keys(FORMATS) as Source[]) : [sourceOf(runtime)];
  const cwd = await realpath(given).catch(() => {
    throw invalid(`cwd ${quote(String(given))} does not exist. Give the folder in which the conversation was held.`);
  });
  const wanted = id?.trim().toLowerCase();
  const candidates = (
    await Promise.all(sources.map((source) => candidatesOf(source, homeOf(source, configDir), cwd)))
  ).flat();
  const warnings: Warning[] = [];
  const warn = (message: string): void => void warnings.push({ code: "transcript_incomplete", message });

  for (const candidate of candidates.sort((a, b) => b.updatedAt - a.updatedAt)) {
    try {
      const header = await headerOf(candidate, signal);
      if (!header || header.isSubagent || (wanted !== undefined && header.id.toLowerCase() !== wanted)) continue;
      if (header.cwd !== undefined && (await realpath(header.cwd).catch(() => undefined)) !== cwd) continue;
      const { lost, session, stop } = (await read(candidate, header, warn, signal)) ?? {};
      if (lost)
        warnings.push({
          code: "session_shortened",
          message: `The conversation is too long to keep whole: ${lost} were left out.`,
        });
      if (session) return { ...candidate, session, stop, warnings };
    } catch (error) {
      signal?.throwIfAborted();
      warn(`${candidate.file} could not be read: ${messageOf(error)}.`);
    }
  }
  const names = sources.map((source) => `${CATALOG[source].label} (${homeOf(source, configDir)})`).join(", ");
  const missing = `No conversation${id === undefined ? "" : ` ${quote(id)}`} was held in ${cwd} with ${names}.`;
  throw invalid([missing, ...warnings.map(({ message }) => message), "Check the folder."].join(" "));
}

function sourceOf(name: string): Source {
  const id = findRuntime(String(name))?.id ?? "";
  if (Object.hasOwn(FORMATS, id)) return id as Source;
  throw invalid(`The transcripts of ${quote(String(name))} cannot be read. Valid: ${Object.keys(FORMATS).join(", ")}.`);
}

async function candidatesOf(runtime: Source, home: string, cwd: string): Promise<Candidate[]> {
  const files = (await FORMATS[runtime].files(home, cwd)).filter((file) => file.endsWith(".jsonl"));
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  return files.flatMap((file, index) =>
    stats[index]?.isFile() ? { runtime, file, updatedAt: stats[index].mtimeMs } : [],
  );
}

async function headerOf({ runtime, file }: Candidate, signal: AbortSignal | undefined): Promise<Header | undefined> {
  let count = 0;
  for await (const row of rowsOf(file, signal)) {
    const header = row && FORMATS[runtime].header(row, file);
    if (header || ++count >= MAX_HEADER_ROWS) return header;
  }
  return undefined;
}

async function read(
  { runtime, file }: Candidate,
  { id }: Header,
  warn: (message: string) => void,
  signal: AbortSignal | undefined,
): Promise<Imported | undefined> {
  const log = new StepLog();
  const reader = FORMATS[runtime].reader(log);
  let skipped = 0;
  for await (const row of rowsOf(file, signal)) if (!row || !reader.read(row)) skipped++;
  if (skipped > 0)
    warn(`${file} has lines that are cut off, too long or of an unknown shape: ${skipped} were skipped.`);
  if (log.hasDropped) warn(`${file} is very long, so only its opening and its latest part were kept.`);
  const steps = [...(log.opening ? [log.opening] : []), ...reader.steps()];
  return toSession(runtime, SAFE_ID.test(id) ? id : crypto.randomUUID(), steps);
}
