import { execFile } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";

/** A live process. Zombies are left out: they can do nothing, and a container may never reap them. */
export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Its program, without the folder. Linux keeps 15 characters. */
  readonly name: string;
  /** Tells it from a later process with the same id. */
  readonly started: string;
  /** Whether its environment holds the marker. */
  readonly marked: boolean;
}

/** The first process of a tree. */
export interface TreeRoot {
  /** It leads its own group. */
  readonly pid: number;
  /** Unique to this tree, and in the environment of its members. */
  readonly marker: string;
  /** `forkCount()` when it started. */
  readonly forks: number;
}

/** Half of the smallest usual range of process ids: too few to have gone all the way round it. */
const FORKS_WITHIN_A_LAP = 16_384;

/** How many processes and threads the machine has started. `NaN` outside Linux. */
export function forkCount(): number {
  return numberIn("/proc/stat", /^processes (\d+)/m);
}

/** Tells a process from a later one with the same id. `undefined` when it is gone, and empty outside Linux. */
export function startOf(pid: number): string | undefined {
  if (process.platform === "linux") return readStatus(String(pid), Buffer.allocUnsafe(1024))?.started;
  try {
    process.kill(pid, 0);
    return "";
  } catch {
    return undefined;
  }
}

/** The processes that could descend from `root`. Empty where the system will not say. */
export async function listProcesses(root: TreeRoot): Promise<ProcessEntry[]> {
  try {
    return process.platform === "linux" ? fromProcFolder(root) : await fromPs(root.marker);
  } catch {
    return [];
  }
}

// Synchronous on purpose: /proc never waits on a disk, and the thread pool would cost several times the reads.
function fromProcFolder({ pid, marker, forks }: TreeRoot): ProcessEntry[] {
  // Ids rise until they wrap, so most of a machine's processes can usually be passed over unread.
  const haveOnlyRisen = numberIn("/proc/loadavg", /(\d+)\s*$/) >= pid && forkCount() - forks < FORKS_WITHIN_A_LAP;
  const lowest = haveOnlyRisen ? pid : 1;
  const buffer = Buffer.allocUnsafe(1024);
  const hostStarted = Number(readStatus("self", buffer)?.started ?? 0);
  return readdirSync("/proc").flatMap((name) => {
    const status = Number(name) >= lowest ? readStatus(name, buffer) : undefined;
    if (!status || Number(status.started) < hostStarted) return [];
    return { ...status, marked: environmentHolds(name, marker) };
  });
}

function readStatus(pid: string, buffer: Buffer): Omit<ProcessEntry, "marked"> | undefined {
  let file: number | undefined;
  try {
    file = openSync(`/proc/${pid}/stat`, "r");
    const text = buffer.toString("latin1", 0, readSync(file, buffer));
    // The program's name comes before these fields, and may itself hold spaces and brackets.
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ", 20);
    // A leader shows as a zombie while its other threads still run.
    if (fields[0] === "Z" && fields[17] === "1") return undefined;
    const name = text.slice(text.indexOf("(") + 1, text.lastIndexOf(")"));
    return { pid: Number(pid), parent: Number(fields[1]), group: Number(fields[2]), name, started: fields[19] ?? "" };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function numberIn(file: string, pattern: RegExp): number {
  try {
    return Number(pattern.exec(readFileSync(file, "utf8"))?.[1]);
  } catch {
    return Number.NaN;
  }
}

function environmentHolds(pid: string, marker: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(marker);
  } catch {
    return false;
  }
}

async function fromPs(marker: string): Promise<ProcessEntry[]> {
  const showEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const args = ["-axww", showEnvironment, "-o", "pid=,ppid=,pgid=,stat=,lstart=,command="];
  const { stdout } = await promisify(execFile)("/bin/ps", args, { env: { LC_ALL: "C" }, maxBuffer: 2 ** 28 });
  return parsePs(stdout, marker);
}

/** Reads `ps` rows of pid, parent, group, state, a five-word start time, then the command with its environment. */
export function parsePs(output: string, marker: string): ProcessEntry[] {
  return output.split("\n").flatMap((row) => {
    const [pid = "", parent, group, state = "Z", ...rest] = row.trim().split(/\s+/, 10);
    if (!/^\d+$/.test(pid) || state.startsWith("Z")) return [];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return { ...ids, name: basename(rest[5] ?? ""), started: rest.slice(0, 5).join(" "), marked: row.includes(marker) };
  });
}
