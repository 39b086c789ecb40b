import { randomUUID } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { onHostExit } from "./host-exit.ts";
import { startOf } from "./process-table.ts";
import { explained, removeFolder, removeStubborn } from "./run-folder.ts";
import { watchFolder } from "./watchdog.ts";

/** A private temporary folder that outlives single processes of a run, and that other hosts can find. */
export interface OwnedFolder {
  /** With links resolved. */
  readonly path: string;
  /** What its owner tells the others. */
  readonly label: string;
}

interface Owner {
  readonly version: 1;
  readonly marker: string;
  /** Where `pid` means something: containers may share a temporary folder. */
  readonly machine: string;
  readonly pid: number;
  readonly started: string | undefined;
  readonly label: string;
}

const PREFIX = "understudy-";

/**
 * Makes the folder `name`, or one that starts so if that is taken. If the host dies, the watchdog removes it, and
 * failing that the next `ownedFolders`. Fails `unavailable` when the temporary folder cannot be written.
 */
export async function claimFolder(name: string, label: string): Promise<OwnedFolder & { remove(): Promise<void> }> {
  const { pid } = process;
  const owner: Owner = { version: 1, marker: randomUUID(), machine: machine(), pid, started: startOf(pid), label };
  const path = await explained(() => {
    const wanted = join(realpathSync.native(tmpdir()), PREFIX + name);
    const made = makeFirstFree([wanted, `${wanted}-${owner.marker}`]);
    writeFileSync(join(made, "owner.json"), JSON.stringify(owner));
    return made;
  });
  const guards = [onHostExit(() => removeStubborn(path)), watchFolder(path, owner.marker)];
  return {
    path,
    label,
    async remove(): Promise<void> {
      await removeFolder(path);
      for (const forget of guards) forget();
    },
  };
}

/** This user's folders whose names start with `prefix`. Those whose host has died are removed instead. */
export async function ownedFolders(prefix: string): Promise<OwnedFolder[]> {
  const parent = await explained(() => realpathSync.native(tmpdir()));
  const live: OwnedFolder[] = [];
  for (const name of readdirSync(parent).filter((one) => one.startsWith(PREFIX + prefix))) {
    const path = join(parent, name);
    const owner = ownerOf(path);
    if (owner?.machine !== machine()) continue;
    if (startOf(owner.pid) === owner.started) live.push({ path, label: owner.label });
    else await removeAbandoned(path);
  }
  return live;
}

function makeFirstFree([wanted, spare]: readonly [string, string]): string {
  try {
    mkdirSync(wanted, { mode: 0o700 });
    return wanted;
  } catch {
    mkdirSync(spare, { mode: 0o700 });
    return spare;
  }
}

function ownerOf(folder: string): Owner | undefined {
  try {
    const stats = lstatSync(folder);
    if (!stats.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) return undefined;
    const owner: Owner = JSON.parse(readFileSync(join(folder, "owner.json"), "utf8"));
    return owner.version === 1 ? owner : undefined;
  } catch {
    // It is being made or removed.
    return undefined;
  }
}

/** Renamed first, so that the name is free at once and only one host does the work. */
async function removeAbandoned(path: string): Promise<void> {
  const doomed = `${path}-${randomUUID().slice(0, 8)}`;
  try {
    renameSync(path, doomed);
  } catch {
    return;
  }
  await removeFolder(doomed);
}

function machine(): string {
  const namespace = "/proc/self/ns/pid";
  return existsSync(namespace) ? `${hostname()} ${readlinkSync(namespace)}` : hostname();
}
