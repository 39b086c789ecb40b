/** How this package introduces itself in the MCP handshake, as a server and as a client. */
export const IDENTITY: { readonly name: string; readonly version: string } = { name: "understudy", version: "1" };
