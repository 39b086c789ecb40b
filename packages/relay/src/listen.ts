import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";

export interface Listening {
  readonly port: number;
  /** Drops every connection too. */
  close(): Promise<void>;
}

/** Far more than a CLI and its subagents, or a package manager, keep open. */
const MAX_CONNECTIONS = 256;

/** Listens on a free loopback port. Whatever uses the server keeps the host alive; the server itself does not. */
export async function listen(server: Server): Promise<Listening> {
  const sockets = new Set<Socket>();
  server.maxConnections = MAX_CONNECTIONS;
  server.on("connection", (socket) => {
    sockets.add(socket.unref());
    socket.once("close", () => sockets.delete(socket));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
