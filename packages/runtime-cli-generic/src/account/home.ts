import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { CatalogEntry } from "@understudy/core/catalog";
import type { Environment, RunFolder } from "@understudy/process/internal";
import type { CliOptions } from "../flow/options.ts";
import { databaseAccess } from "./database.ts";

/** The home that one run sees. */
export interface RunHome {
  readonly path: string | undefined;
  readonly variables: Environment;
  /** What the sandbox must leave writable in the user's own home. */
  readonly writable: readonly string[];
  /** What it must protect again inside those. */
  readonly readOnly?: readonly string[];
  /** Saves what the CLI wrote over a link, such as a refreshed token. */
  save(): void;
}

export interface HomeUse {
  readonly home: string | undefined;
  readonly usesLogin: boolean;
  readonly keepsSessions: boolean;
  /** A private home is this folder of the user's own, and not a temporary one. */
  readonly lastingHome?: string | undefined;
}

/** The user's own folder for this CLI. */
export function realHome(entry: CatalogEntry, options: CliOptions, configDir: string | undefined): string | undefined {
  if (!entry.home) return undefined;
  const { variable, path } = entry.home;
  const moved = variable && (configDir ?? { ...process.env, ...options.env }[variable]);
  return expandHome(moved || path, options);
}

/** Changes whenever the stored login does. `undefined` when there is none on disk. */
export function loginStamp(entry: CatalogEntry, home: string | undefined): string | undefined {
  const stamps = (home === undefined ? [] : (entry.home?.login ?? [])).flatMap((name) => {
    try {
      const path = join(home ?? "", name);
      const files = name.endsWith("/") ? readdirSync(path).map((file) => join(path, file)) : [path];
      return files.map((file) => statSync(file).mtimeMs);
    } catch {
      return [];
    }
  });
  return stamps.length > 0 ? String(Math.max(...stamps)) : undefined;
}

export async function openHome(
  entry: CatalogEntry,
  options: CliOptions,
  use: HomeUse,
  folder: RunFolder,
): Promise<RunHome> {
  const { home, usesLogin, keepsSessions, lastingHome } = use;
  if (!entry.home || home === undefined) return { path: undefined, variables: {}, writable: [], save() {} };
  const { variable, login = [], settings = [], sessions = [], shared = [], renewal = {} } = entry.home;
  const isPrivate = entry.home.private === true && variable !== undefined;
  const kept = [...(keepsSessions || !isPrivate ? sessions : []), ...((usesLogin && renewal.locks) || [])];
  for (const name of kept) makeFolder(name.endsWith("/") ? join(home, name) : dirname(join(home, name)));
  const named = usesLogin && renewal.variable && login[0] ? { [renewal.variable]: join(home, login[0]) } : undefined;
  const linkedLogin = usesLogin && !named ? login : [];
  const changing = [...(entry.home.fixedLogin ? [] : linkedLogin), ...kept];
  const database = entry.home.database ? databaseAccess(join(dataFolder(options), entry.home.database)) : undefined;
  const access = {
    ...database,
    writable: [...changing.map((name) => join(home, name)), ...(database?.writable ?? [])],
  };

  if (!isPrivate) {
    // Naming even the default folder can hide a keychain login.
    const isMoved = variable !== undefined && home !== expandHome(entry.home.path, options);
    if (isMoved) makeFolder(home);
    return { path: home, variables: variable ? { [variable]: isMoved ? home : undefined } : {}, ...access, save() {} };
  }

  const path = lastingHome === undefined ? await folder.folder("home") : madeInside(home, lastingHome);
  function save(): void {
    for (const name of changing) saveReplacedLink(resolve(path, name), resolve(home as string, name));
  }
  if (lastingHome !== undefined) {
    access.writable.push(path);
    // The host of an earlier run may have been killed before it could.
    save();
  }
  if (!keepsSessions) for (const name of sessions) if (name.endsWith("/")) makeFolder(resolve(path, name));
  for (const name of [...linkedLogin, ...(usesLogin ? settings : []), ...kept, ...shared])
    link(resolve(home, name), resolve(path, name));
  return { path, variables: { [variable]: path, ...named }, ...access, save };
}

export function expandHome(path: string, options: CliOptions): string {
  return resolve(/^~([\\/]|$)/.test(path) ? join(options.env?.HOME ?? homedir(), path.slice(1)) : path);
}

function dataFolder(options: CliOptions): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = { ...process.env, ...options.env };
  if (process.platform === "darwin") return expandHome("~/Library/Application Support", options);
  return expandHome((process.platform === "win32" ? LOCALAPPDATA : XDG_DATA_HOME) || "~/.local/share", options);
}

function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch {
    // With a read-only home the run still works. Its session is not kept, and the next turn starts from history.
  }
}

function madeInside(home: string, name: string): string {
  makeFolder(join(home, name));
  return existsSync(home) ? join(realpathSync(home), name) : join(home, name);
}

function link(target: string, path: string): void {
  if (!existsSync(target)) return;
  if (existsSync(path) && statSync(path).ino === statSync(target).ino) return;
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(path, { force: true });
  mkdirSync(dirname(path), { recursive: true });
  // Windows allows junctions and hard links without a privilege, but not symbolic links.
  try {
    if (process.platform === "win32" && statSync(target).isFile()) linkSync(target, path);
    else symlinkSync(target, path, "junction");
  } catch (error) {
    // Another host may be setting up the same lasting home.
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/** A CLI that saves by renaming replaces the link with a file, which would otherwise go with the temporary folder. */
function saveReplacedLink(path: string, target: string): void {
  try {
    const file = lstatSync(path);
    // The run could have turned a parent into a link to some other file of the user's.
    if (!file.isFile() || file.nlink > 1 || realpathSync(path) !== path) return;
    const real = existsSync(target) ? realpathSync(target) : target;
    // The user has signed in again since.
    if (existsSync(real) && statSync(real).mtimeMs > file.mtimeMs) return;
    const draft = join(dirname(real), `.${basename(real)}.${process.pid}.tmp`);
    writeFileSync(draft, readFileSync(path), { mode: 0o600 });
    renameSync(draft, real);
    // A process that lives on must not keep a copy, which would later overwrite a newer login.
    rmSync(path);
    link(target, path);
  } catch {
    // Nothing was written there, or the user's home is read-only.
  }
}
