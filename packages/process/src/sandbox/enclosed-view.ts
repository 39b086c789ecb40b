import { DOORS_PATH } from "./doors.ts";
import { isWithin } from "./follow-links.ts";
import type { Enclosure, PathRule } from "./policy.ts";

interface Mount {
  readonly path: string;
  readonly flag: "--bind" | "--ro-bind";
  /** The same as `path`, except for a stand-in. */
  readonly source: string;
  /** What the earlier mounts must have made of the path. */
  readonly onlyIf?: "shown" | "hidden" | undefined;
}

/** bubblewrap's arguments for a file system that starts empty, and holds only the enclosure and the rules' paths. */
export function enclosedView(enclosure: Enclosure, rules: readonly PathRule[], cwd: string): string[] {
  const wanted = [
    ...enclosure.standIns.map(({ path, standIn }): Mount => ({ path, flag: "--bind", source: standIn })),
    ...enclosure.readable.map((path): Mount => ({ path, flag: "--ro-bind", source: path, onlyIf: "hidden" })),
    ...rules.map(({ path, access }): Mount => {
      const flag = access === "read-only" ? "--ro-bind" : "--bind";
      // A repository can ask for any path to be protected, and that must not bring the path into view.
      return { path, flag, source: path, onlyIf: access === "writable" || path === cwd ? undefined : "shown" };
    }),
    // Parents come first, and of two mounts on one path the later one above wins.
  ].sort((a, b) => a.path.length - b.path.length);

  const mounts: Mount[] = [];
  const isShown = (path: string): boolean => {
    const holder = mounts.findLast((mount) => isWithin(mount.path, path));
    return holder !== undefined && holder.source === holder.path;
  };
  for (const mount of wanted) if (mount.onlyIf !== (isShown(mount.path) ? "hidden" : "shown")) mounts.push(mount);
  const links = new Map(enclosure.links.filter(({ path }) => !isShown(path)).map(({ path, target }) => [path, target]));
  return [
    ...mounts.flatMap(({ flag, source, path }) => [flag, source, path]),
    ...[...links].flatMap(([path, target]) => ["--symlink", target, path]),
    ...["--ro-bind", enclosure.doors, DOORS_PATH],
  ];
}
