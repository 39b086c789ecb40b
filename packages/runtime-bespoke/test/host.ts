// A host program for the tests that kill or starve it: one run, whose outcome it prints.
import { claude, codex } from "@understudy/runtime-bespoke";

const { vendor, options, request } = JSON.parse(process.argv[2] ?? "");
const { text, kind, message } = await (vendor === "claude" ? claude : codex)(options)
  .execute(request)
  .catch((error) => error);
console.log(JSON.stringify({ text, kind, message }));
