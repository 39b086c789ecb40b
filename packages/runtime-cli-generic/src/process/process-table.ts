import { execFile } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { promisify } from "node:util";

/** A live process. Zombies are left out: they can do nothing, and a container may never reap them. */
export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Tells it from a later process with the same id. */
  readonly started: string;
  /** Whether its environment holds the marker. */
  readonly marked: boolean;
}

/** The processes that could descend from this one. Empty where the system will not say. */
export async function listProcesses(marker: string): Promise<ProcessEntry[]> {
  try {
    return process.platform === "linux" ? fromProcFolder(marker) : await fromPs(marker);
  } catch {
    return [];
  }
}

// Synchronous on purpose: /proc never waits on a disk, and the thread pool would cost several times the reads.
function fromProcFolder(marker: string): ProcessEntry[] {
  const buffer = Buffer.allocUnsafe(1024);
  const hostStarted = Number(readStatus("self", buffer)?.started ?? 0);
  return readdirSync("/proc").flatMap((name) => {
    const status = /^\d/.test(name) ? readStatus(name, buffer) : undefined;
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
    return { pid: Number(pid), parent: Number(fields[1]), group: Number(fields[2]), started: fields[19] ?? "" };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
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
    const [pid = "", parent, group, state = "Z", ...started] = row.trim().split(/\s+/, 9);
    if (!/^\d+$/.test(pid) || state.startsWith("Z")) return [];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return { ...ids, started: started.join(" "), marked: row.includes(marker) };
  });
}
