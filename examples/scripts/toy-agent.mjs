// Stands in for a vendor's CLI: it reads a prompt and prints JSON lines.
import { text } from "node:stream/consumers";

const prompt = await text(process.stdin);
console.log(JSON.stringify({ kind: "say", text: `You asked: ${prompt}` }));
console.log(JSON.stringify({ kind: "done", tokens: { in: 12, out: 7 } }));
