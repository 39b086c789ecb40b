// A host program for the tests of its own death: it starts a family of processes, prints it, and waits on stdin.
import { childEnvironment } from "../../src/process/environment.ts";
import { createRunFolder } from "../../src/process/run-folder.ts";
import { startProcess } from "../../src/process/start-process.ts";

const folder = await createRunFolder();
await folder.write("secret", "dummy");
const child = await startProcess({
  command: { file: process.execPath, args: ["-e", process.argv[2] ?? ""] },
  cwd: folder.path,
  env: childEnvironment({ cwd: folder.path }),
  runFolder: folder.path,
});
const pids = JSON.parse((await child.read())?.lines[0] ?? "");
process.stdin.once("data", () => process.exit(3));
console.log(JSON.stringify({ pids, folder: folder.path }));
