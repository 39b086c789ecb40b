import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const WORKER = fileURLToPath(new URL("./worker.mjs", import.meta.url));

/**
 * Calls one export of a module in a new Node process, with `gc()` exposed, and resolves to what it returned.
 * Arguments and result travel as JSON. `node` is another Node to use; `launch` runs the command and gives its exit code.
 */
export async function inFreshProcess(moduleUrl, name, args = [], { node = process.execPath, launch = run } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "understudy-bench-"));
  const resultFile = join(folder, "result.json");
  try {
    const code = await launch([node, "--expose-gc", WORKER, String(moduleUrl), name, JSON.stringify(args), resultFile]);
    if (code !== 0) throw new Error(`${name} in ${moduleUrl} failed: see above.`);
    return JSON.parse(readFileSync(resultFile, "utf8"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function run([file, ...args]) {
  const [code] = await once(spawn(file, args, { stdio: "inherit" }), "exit");
  return code;
}
