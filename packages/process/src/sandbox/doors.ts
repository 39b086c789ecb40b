import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import type { Enclosure } from "./policy.ts";

/** Where the folder of sockets is mounted inside the sandbox. */
export const DOORS_PATH = "/run/understudy";

/**
 * Starts a socat for each port, waits until all listen, and becomes the command. Nothing but numbers and our own paths
 * is read as shell text.
 */
const OPEN_DOORS = `
socat=$1 ports=$2; shift 2
for port in $ports; do
  "$socat" -d -d -t 86400 "TCP4-LISTEN:$port,bind=127.0.0.1,fork,nodelay,backlog=256" "UNIX-CONNECT:${DOORS_PATH}/$port" 2>&1 >&- &
done | for port in $ports; do
  while :; do
    read -r line || exit 1
    case $line in *" listening on "*) break;; *"] E "*) echo "$line" >&2; exit 1;; esac
  done
done || exit 126
exec "$@"`;

/** What goes before a command, in a sandbox with no network, so that these loopback ports lead to the host's. */
export function behindDoors({ socat, ports }: Enclosure): string[] {
  return ["/bin/sh", "-c", OPEN_DOORS, "sh", socat, ports.join(" ")];
}

/** The host's side: a socket in `folder` for each port. Returns what closes them all. */
export async function openDoors(folder: string, ports: readonly number[]): Promise<() => void> {
  // A socket's path holds 107 bytes, which a long TMPDIR would exceed.
  const handle = openSync(folder, "r");
  const sockets = new Set<Socket>();
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (inside) => {
      const outside = connect({ host: "127.0.0.1", port, allowHalfOpen: true, noDelay: true });
      for (const [from, to] of [
        [inside, outside],
        [outside, inside],
      ] as const) {
        sockets.add(from.unref());
        from.on("error", () => to.destroy()).once("close", () => sockets.delete(from));
        from.pipe(to);
      }
    })
      .listen(`/proc/self/fd/${handle}/${port}`)
      .unref(),
  );
  function close(): void {
    for (const server of servers) server.close();
    for (const socket of sockets) socket.destroy();
    closeSync(handle);
  }
  for (const server of servers) server.maxConnections = 256;
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return close;
  } catch (error) {
    close();
    throw error;
  }
}
