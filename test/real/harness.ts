import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { SCRATCH_PARENT, testPath } from "../../scripts/real/environment.mjs";
import { findProgram, PINNED_CLIS } from "../../scripts/real/paths.mjs";

/** The binaries of the eight pinned CLIs. */
export const CLIS: readonly string[] = Object.keys(PINNED_CLIS);

/** The path of a pinned CLI, of Node 24 (`node`), or of a program such as `llama-server` or `redis-server`. */
export function binaryOf(name: string): string {
  const path = findProgram(name, testPath().split(delimiter));
  if (!path) throw new Error(`${name} is not installed. Run the tests with \`npm run test:real\`.`);
  return path;
}

/** The tests' PATH on a machine with neither bubblewrap nor socat. */
export function pathWithoutSandbox(): string {
  return testPath(["bwrap", "socat"]);
}

export interface Scratch {
  readonly root: string;
  readonly home: string;
  readonly workspace: string;
  /** A sibling of the workspace, which only full access may write to. */
  readonly outside: string;
}

/** Empty folders, removed when the current test ends. */
export function scratch(): Scratch {
  const root = realpathSync(mkdtempSync(join(SCRATCH_PARENT, "understudy-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const folders = { home: join(root, "home"), workspace: join(root, "workspace"), outside: join(root, "outside") };
  for (const folder of Object.values(folders)) mkdirSync(folder);
  return { root, ...folders };
}

/** The live processes whose folder or arguments contain `marker`, after a moment for signalled ones to go. Linux only. */
export async function leftoverProcesses(marker: string): Promise<string[]> {
  for (let tries = 0; ; tries++) {
    const found = readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid)
      .map(describeProcess)
      .filter((description) => description.includes(marker));
    if (found.length === 0 || tries === 10) return found;
    await setTimeout(50);
  }
}

function describeProcess(pid: string): string {
  try {
    const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
    return `${pid} ${command}(in ${readlinkSync(`/proc/${pid}/cwd`)})`;
  } catch {
    return ""; // It has ended, or belongs to another user.
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
