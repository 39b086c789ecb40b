import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { CliTurn } from "../flow/driver.ts";
import { isOutside } from "../flow/is-outside.ts";

/** Where a path leads, through every link, also when its end does not exist yet. `undefined` for a broken link. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path || isThere(path)) return undefined;
    const real = realPathOf(parent);
    return real && join(real, basename(path));
  }
}

/**
 * Whether the level lets us open a path for the agent, or allow its own tool to. Below full access that is the
 * workspace and the run's folder, even for reading: we are outside the sandbox, which may hide the rest.
 */
export function isInReach(turn: CliTurn, path: string, use: "read" | "write"): boolean {
  const { access, cwd, tmp, guarded, repository } = turn;
  if (access.permission === "full-access" && !access.sandboxed) return true;
  if (use === "write" && access.permission === "read-only") return false;
  // A tool may expand these, or resolve `..` after a link, where `resolve` does not.
  if (/^[~$]|(^|[\\/])\.\.([\\/]|$)/.test(path)) return false;
  const real = realPathOf(resolve(cwd, path));
  const isUnder = (folder: string): boolean => real !== undefined && !isOutside(realPathOf(folder) ?? folder, real);
  if (repository.hidden.some(isUnder)) return false;
  if (use === "read") return isUnder(cwd) || isUnder(tmp);
  // The run's folder holds the CLI's settings, which outside the sandbox are all that limits it.
  return (isUnder(cwd) || (access.sandboxed && isUnder(tmp))) && !guarded.some(isUnder);
}

function isThere(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}
