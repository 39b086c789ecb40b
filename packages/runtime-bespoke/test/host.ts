// A host program for the tests that kill or starve it: one run, whose outcome it prints.
import { claude, codex } from "@understudy/runtime-bespoke";

const { vendor, options, request, withTool } = JSON.parse(process.argv[2] ?? "");
const noop = { description: "Does nothing.", input: { jsonSchema: {}, validate: () => ({}) }, execute() {} };
const run = (vendor === "claude" ? claude : codex)(options).stream({ ...request, tools: withTool && { noop } });
try {
  for await (const { type } of run) if (type === "tool-call") process.send?.(type);
} catch {}
const { text, kind, message } = await run.response.catch((error) => error);
console.log(JSON.stringify({ text, kind, message }));
