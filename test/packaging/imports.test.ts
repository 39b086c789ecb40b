import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { publicEntries } from "../../scripts/entries.mjs";

// Prints each third-party package that is resolved while the entry point loads.
const HOOK = `import { writeSync } from "node:fs";
export function resolve(specifier, context, next) {
  if (context.parentURL?.includes("/dist/") && !context.parentURL.includes("node_modules") && !/^(\\.|node:|@understudy)/.test(specifier)) writeSync(1, specifier + "\\n");
  return next(specifier, context);
}`;

const HEAVY = /^(execa|undici|redis|@modelcontextprotocol|@pydantic)/m;

test.each(publicEntries())("importing $specifier loads nothing heavy and starts nothing", ({ specifier }) => {
  const script = `import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOK)}`)});
    const listeners = () => process.eventNames().map((name) => process.listenerCount(name)).join();
    const before = listeners();
    await import(${JSON.stringify(specifier)});
    if (listeners() !== before || process.getActiveResourcesInfo().includes("Timeout")) process.exit(1);`;
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: "bench",
    encoding: "utf8",
  });
  // Loading that package is itself the first use of the MCP SDK.
  if (specifier === "@understudy/mcp") expect(loaded).not.toMatch(/^(execa|undici)/m);
  else expect(loaded).not.toMatch(HEAVY);
});
