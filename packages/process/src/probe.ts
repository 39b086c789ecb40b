import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { startSilenceTimer } from "@understudy/core/internal";
import { withArguments } from "./command.ts";
import { childEnvironment } from "./environment.ts";
import type { Binary } from "./find-binary.ts";
import { type ProcessOptions, startProcess } from "./start-process.ts";

export interface ProbeCommand extends Omit<ProcessOptions, "cwd" | "limits"> {
  readonly cwd?: string | undefined;
  /** Default 5 s. */
  readonly timeoutMs?: number | undefined;
}

export interface ProbeResult {
  readonly code?: number | undefined;
  readonly stdout: string;
  readonly stderr: string;
}

const PROBE_CHARACTERS = 16 * 2 ** 20;

/** Runs a short command to its end. `undefined` when it cannot start, runs too long or floods. Throws only on abort. */
export async function probe(options: ProbeCommand): Promise<ProbeResult | undefined> {
  const { cwd = tmpdir(), timeoutMs = 5000, signal } = options;
  const limits = { lineCharacters: PROBE_CHARACTERS, totalCharacters: PROBE_CHARACTERS };
  let cancelTimer = (): void => {};
  let timedOut = false;
  try {
    const running = await startProcess({ ...options, cwd, limits });
    cancelTimer = startSilenceTimer(timeoutMs, () => {
      timedOut = true;
      void running.stop();
    });
    const output = { stdout: "", stderr: "" };
    for await (const { stream, lines } of running) for (const line of lines) output[stream] += `${line}\n`;
    return timedOut ? undefined : { code: (await running.exited).code, ...output };
  } catch {
    signal?.throwIfAborted();
    return undefined;
  } finally {
    cancelTimer();
  }
}

/** A CLI written for Node can take over 5 s to start on a busy machine. */
const VERSION_TIMEOUT_MS = 20_000;

const versions = new Map<string, { readonly modified: number; readonly answer: Promise<ProbeResult | undefined> }>();

/** The version that a binary reports. Once it has answered, it is not asked again until the file changes. Never throws. */
export async function probeVersion(binary: Binary): Promise<string | undefined> {
  const modified = modifiedAt(binary.path);
  let known = versions.get(binary.path);
  if (known?.modified !== modified) {
    const [command, env] = [withArguments(binary, ["--version"]), childEnvironment({ cwd: tmpdir() })];
    known = { modified, answer: probe({ command, env, timeoutMs: VERSION_TIMEOUT_MS }) };
    versions.set(binary.path, known);
  }
  const result = await known.answer;
  if (result?.code === 0) return /(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}/.exec(result.stdout + result.stderr)?.[0];
  // A slow start or a missing interpreter may be mended without the file changing.
  if (versions.get(binary.path) === known) versions.delete(binary.path);
  return undefined;
}

export function isVersionAtLeast(version: string, minimum: string): boolean {
  return version.localeCompare(minimum, "en", { numeric: true }) >= 0;
}

// The change time, because npm gives every file of every release the same modification time.
function modifiedAt(path: string): number {
  try {
    return statSync(path).ctimeMs;
  } catch {
    return 0;
  }
}
