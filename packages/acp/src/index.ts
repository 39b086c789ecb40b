export { type AcpAgentOptions, acpAgent } from "./acp-agent.ts";
export type { ServeAcpOptions } from "./serve/options.ts";
export { serveAcp } from "./serve/serve-acp.ts";
