export { type ConnectedServers, type ConnectOptions, connectServers } from "./connect-servers.ts";
export { type ServeOptions, serveTools, type ToolServer } from "./serve-tools.ts";
