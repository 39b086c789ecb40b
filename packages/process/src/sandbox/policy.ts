import { existsSync, realpathSync } from "node:fs";
import { dirname, sep } from "node:path";
import type { Link } from "./follow-links.ts";

/** Without an `enclosure`, everything stays readable and the network stays open. Paths that do not exist are skipped. */
export interface SandboxPolicy {
  readonly cwd: string;
  /** The only places that can be written. `cwd` is not one unless it is listed. */
  readonly writable: readonly string[];
  /** Protected again although they lie inside a writable path. The deepest path wins. */
  readonly readOnly?: readonly string[] | undefined;
  /** Files and folders that can be neither read nor written. */
  readonly hidden?: readonly string[] | undefined;
  /** Linux only. */
  readonly enclosure?: Enclosure | undefined;
}

/** All that a process can read, besides the policy's own paths, and all that it can reach. Paths are real ones. */
export interface Enclosure {
  readonly readable: readonly string[];
  /** The links by which those paths are known. */
  readonly links: readonly Link[];
  /** Folders that programs expect to write to, each replaced by an empty one. */
  readonly standIns: readonly { readonly path: string; readonly standIn: string }[];
  /** The host's loopback ports that stay within reach, through `socat` and a socket for each in the folder `doors`. */
  readonly ports: readonly number[];
  readonly socat: string;
  readonly doors: string;
}

export interface PathRule {
  readonly path: string;
  /** `pinned`: its contents can be written, but the folder itself cannot be renamed. */
  readonly access: "writable" | "pinned" | "read-only";
}

/** The policy on real paths, parents first, so that a later rule overrides an earlier one. */
export function pathRules(policy: SandboxPolicy): PathRule[] {
  const writable = realPaths(policy.writable);
  const readOnly = realPaths(policy.readOnly ?? []);
  const rules = new Map<string, PathRule["access"]>();
  for (const path of writable) rules.set(path, "writable");
  for (const path of readOnly) rules.set(path, "read-only");

  // Renaming a parent would move a protected path aside and free its name.
  for (const path of [...readOnly, ...realPaths(policy.hidden ?? [])]) {
    const between = parentsOf(path);
    const ruled = between.findIndex((parent) => rules.has(parent));
    if (ruled === -1 || rules.get(between[ruled] ?? "") === "read-only") continue;
    for (const parent of between.slice(0, ruled)) rules.set(parent, "pinned");
  }
  const depth = (rule: PathRule): number => rule.path.split(sep).filter(Boolean).length;
  return [...rules].map(([path, access]) => ({ path, access })).sort((a, b) => depth(a) - depth(b));
}

export function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path)))];
}

function parentsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...parentsOf(parent)];
}
