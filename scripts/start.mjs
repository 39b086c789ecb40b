import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, install, root } from "./workspace.mjs";

install();
if (process.stderr.isTTY) console.error("Building (the first time takes a minute)…");
build({ quiet: true });

// npm starts scripts in the repository's root, but the work belongs in the folder the user was in.
process.chdir(process.env.INIT_CWD ?? root);
if (process.argv.length === 2) process.argv.push("demo");
await import(pathToFileURL(join(root, "packages/cli/dist/bin.js")).href);
