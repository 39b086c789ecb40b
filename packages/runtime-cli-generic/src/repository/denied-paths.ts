import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isOutside } from "../flow/is-outside.ts";
import type { DenyRule } from "./deny-rules.ts";
import { type Walk, walk } from "./walk.ts";
import { hasWildcard, pathMatcher } from "./wildcards.ts";

/** Each becomes a mount, and is named in argv. */
const MAX_PATHS = 500;
const MAX_PATTERNS = 200;

/** What the rules about files come to now. Paths are real ones, and none lies within another of its list. */
export interface DeniedPaths {
  readonly hidden: readonly string[];
  readonly readOnly: readonly string[];
  /** The rules that a sandbox with those paths holds. */
  readonly covered: ReadonlySet<DenyRule>;
  /** The rules against reading that match nothing, and so need no holding. */
  readonly idle: ReadonlySet<DenyRule>;
}

export async function deniedPaths(rules: readonly DenyRule[], cwd: string, signal: AbortSignal): Promise<DeniedPaths> {
  const paths = { Read: [] as string[], Edit: [] as string[] };
  const [covered, idle] = [new Set<DenyRule>(), new Set<DenyRule>()];
  const walks = new Map<string, Promise<Walk>>();
  const walkOnce = (root: string, depth: number): Promise<Walk> => {
    const walked = walks.get(`${depth} ${root}`) ?? walk(root, depth, signal);
    walks.set(`${depth} ${root}`, walked);
    return walked;
  };

  for (const rule of rules.filter(({ files }) => files).slice(0, MAX_PATTERNS)) {
    if (!rule.files) continue;
    // Matching a large tree takes a while, and the host has other work.
    await setImmediate(undefined, { signal });
    const list = paths[rule.files.tool];
    const { found, isWhole } = await matchesOf(rule.files, cwd, walkOnce);
    const isListed = (path: string): boolean => list.some((listed) => !isOutside(listed, path));
    const real = found.slice(0, MAX_PATHS).flatMap((path) => (existsSync(path) ? realpathSync.native(path) : []));
    for (const path of real) if (list.length < MAX_PATHS && canCover(path, cwd) && !isListed(path)) list.push(path);
    if (!isWhole || found.length > MAX_PATHS) continue;
    if (real.length > 0 && real.every(isListed)) covered.add(rule);
    if (real.length === 0 && rule.files.tool === "Read") idle.add(rule);
  }
  const outermost = (list: readonly string[], covers: readonly string[] = []): string[] =>
    list.filter(
      (path) => ![...list.filter((other) => other !== path), ...covers].some((other) => !isOutside(other, path)),
    );
  // The rest is unwritable already, and to name it would show it to a confined run.
  const readOnly = outermost(paths.Edit, paths.Read).filter((path) => !isOutside(cwd, path));
  return { hidden: outermost(paths.Read), readOnly, covered, idle };
}

async function matchesOf(
  { base, pattern }: NonNullable<DenyRule["files"]>,
  cwd: string,
  walkOnce: (root: string, depth: number) => Promise<Walk>,
): Promise<{ found: string[]; isWhole: boolean }> {
  const segments = pattern.split("/").filter((segment) => segment !== "" && segment !== ".");
  // Everything in a folder goes with the folder.
  while (segments.at(-1) === "**") segments.pop();
  const first = segments.findIndex(hasWildcard);
  if (first === -1) return { found: [join(base, ...segments)], isWhole: true };

  const start = join(base, ...segments.slice(0, first));
  const rest = segments.slice(first);
  const isDeep = rest.includes("**");
  // A pattern for the whole disk, or the whole repository, is searched for in cwd.
  const root = isDeep && !isOutside(start, cwd) ? cwd : start;
  const above = relative(start, root).split(sep).filter(Boolean);
  const { paths, isWhole } = await walkOnce(root, isDeep ? Number.POSITIVE_INFINITY : rest.length);
  const isMatch = pathMatcher(rest);
  return { found: paths.filter((path) => isMatch([...above, ...path])).map((path) => join(root, ...path)), isWhole };
}

/** Never the system's files: a stranger's rule must not hide an administrator's policy, or what the run stands on. */
function canCover(path: string, cwd: string): boolean {
  const isWithinReach = !isOutside(cwd, path) || !isOutside(homedir(), path);
  return isWithinReach && [cwd, tmpdir(), process.execPath].every((needed) => isOutside(path, needed));
}
