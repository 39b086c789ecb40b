/**
 * The source of a stdio MCP server with one tool, `lookup`. It answers with its argument and the start of the variable
 * `LOOKUP_TOKEN`, which shows that the server's environment arrived without giving the secret to the model.
 */
export const MCP_SERVER_SOURCE: string = `
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { word: { type: "string" } }, required: ["word"] };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "lookup", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [{ name: "lookup", description: "Looks a word up.", inputSchema }] }),
  "tools/call": ({ arguments: { word } }) => ({
    content: [{ type: "text", text: "found " + word + " with " + process.env.LOOKUP_TOKEN?.slice(0, 3) }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, ...reply }) + "\\n");
}
`;
