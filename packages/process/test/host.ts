// A host program for the tests of its own death: it starts two families of processes, prints them, and waits on stdin.
import { childEnvironment } from "../src/environment.ts";
import { createRunFolder } from "../src/run-folder.ts";
import { startProcess } from "../src/start-process.ts";

const [family = "", kept = ""] = process.argv.slice(2);

function start(source: string, runFolder: string) {
  const command = { file: process.execPath, args: ["-e", source] };
  return startProcess({ command, cwd: runFolder, env: childEnvironment({ cwd: runFolder }), runFolder });
}

async function startFamily() {
  const folder = await createRunFolder();
  await folder.write("secret", "dummy");
  const child = await start(family, folder.path);
  return { pids: JSON.parse((await child.read())?.lines[0] ?? ""), folder: folder.path };
}

// A run that has ended is no longer the watchdog's business.
await (await start("", kept)).read();
const runs = await Promise.all([startFamily(), startFamily()]);
process.stdin.once("data", () => process.exit(3));
console.log(JSON.stringify({ pids: runs.flatMap(({ pids }) => pids), folders: runs.map(({ folder }) => folder) }));
