import { homedir, tmpdir } from "node:os";
import { findBinary } from "../find-binary.ts";
import { createRunFolder } from "../run-folder.ts";
import { openDoors } from "./doors.ts";
import { followLinks, isWithin } from "./follow-links.ts";
import { type Enclosure, realPaths } from "./policy.ts";
import { programFiles } from "./program-files.ts";

export interface EnclosureOptions {
  readonly cwd: string;
  /** The environment that the command will have, for its `PATH` and `HOME`. */
  readonly env: Readonly<Record<string, string>>;
  /** The programs that the command starts by their own path. */
  readonly programs: readonly string[];
  /** More absolute paths to read. */
  readonly reads: readonly string[];
  /** The host's loopback ports that it may reach. */
  readonly ports: readonly number[];
}

/** Why this machine cannot enclose a process even where its sandbox works. Starts nothing. */
export function obstacleToEnclosure(): string | undefined {
  if (process.platform !== "linux")
    return "that needs Linux's namespaces (use WSL 2, a container or a virtual machine)";
  return findBinary("socat", { pathOnly: true }) ? undefined : "socat is not installed (install the `socat` package)";
}

/** Prepares a sandbox's `enclosure`. Close it when the process has ended. */
export async function openEnclosure(options: EnclosureOptions): Promise<Enclosure & { close(): Promise<void> }> {
  const { env, programs, reads } = options;
  const [cwd = options.cwd] = realPaths([options.cwd]);
  const ports = [...new Set(options.ports)];
  const socat = findBinary("socat", { pathOnly: true })?.file ?? "socat";
  const givenHomes = [homedir(), env.HOME ?? homedir()];
  const homes = realPaths(givenHomes);
  const wanted = [...programFiles({ path: env.PATH ?? "", files: [...programs, socat], homes, cwd }), ...reads];
  // The workspace must not choose, by a link, what else can be read.
  const followed = wanted
    .flatMap((path) => followLinks(path) ?? [])
    .filter(({ real, links }) => !isWithin(cwd, real) && !links.some((link) => isWithin(cwd, link.path)));
  const passedThrough = [options.cwd, ...givenHomes].flatMap((path) => followLinks(path) ?? []);

  const folder = await createRunFolder();
  try {
    const emptied = [...new Set([...homes, ...realPaths(["/tmp", tmpdir()])])].filter((path) => path !== "/");
    const standIns = await Promise.all(
      emptied.map(async (path, index) => ({ path, standIn: await folder.folder(`${index}`) })),
    );
    const doors = await folder.folder("doors");
    const closeDoors = await openDoors(doors, ports);
    return {
      readable: followed.map(({ real }) => real),
      links: [...followed, ...passedThrough].flatMap(({ links }) => links),
      ...{ standIns, socat, doors, ports },
      close(): Promise<void> {
        closeDoors();
        return folder.remove();
      },
    };
  } catch (error) {
    await folder.remove();
    throw error;
  }
}
