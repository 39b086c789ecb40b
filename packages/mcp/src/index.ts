export { connectServers } from "./connect-servers.ts";
export type { ConnectedServers, ConnectOptions } from "./definition.ts";
export { type ServeOptions, serveTools, type ToolServer } from "./serve-tools.ts";
