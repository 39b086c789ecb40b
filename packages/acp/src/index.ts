export type { ServeAcpOptions } from "./serve/options.ts";
export { serveAcp } from "./serve/serve-acp.ts";
