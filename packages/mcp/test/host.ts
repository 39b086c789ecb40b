// A host for the tests of its own death: it starts a server that ignores TERM, and prints the ids of it and its child.
import { connectServers } from "../src/index.ts";

const { tools } = await connectServers({ demo: JSON.parse(process.argv[2] ?? "") });
const context = { signal: new AbortController().signal };
const pids = [await tools.mcp__demo__pid?.execute({}, context), await tools.mcp__demo__entrench?.execute({}, context)];
console.log(JSON.stringify(pids.map(Number)));
