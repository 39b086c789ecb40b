import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AGENT_BINARIES, registrySettings, scratchHome, scrubbedEnvironment } from "./environment.mjs";
import { findProgram, SYSTEM_FOLDERS } from "./paths.mjs";

/**
 * Runs a command with a scrubbed environment and a scratch home, and resolves to its exit code.
 * Loopback is its only network, where the machine allows that, unless it needs the package `registry`.
 */
export async function runIsolated(command, { cwd, registry = false } = {}) {
  const home = scratchHome();
  const env = { ...scrubbedEnvironment(home), ...(registry && registrySettings(home)) };
  const [program, ...args] = [...namespacePrefix(registry), ...command];
  const child = spawn(program, args, { cwd, env, stdio: "inherit" });
  const forward = (signal) => child.kill(signal);
  process.on("SIGINT", forward).on("SIGTERM", forward);
  try {
    const [code] = await once(child, "exit");
    return code ?? 1;
  } finally {
    process.off("SIGINT", forward).off("SIGTERM", forward);
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

function namespacePrefix(keepNetwork) {
  const bwrap = findProgram("bwrap", SYSTEM_FOLDERS);
  // Detection looks in the system's folders as well as on PATH, so agents installed there are covered up.
  const covers = SYSTEM_FOLDERS.flatMap((folder) => AGENT_BINARIES.map((name) => join(folder, name)))
    .filter(existsSync)
    .flatMap((path) => ["--ro-bind", "/dev/null", realpathSync(path)]);
  if (keepNetwork && covers.length === 0) return [];
  const options = ["--dev-bind", "/", "/", ...covers, ...(keepNetwork ? [] : ["--unshare-net"]), "--die-with-parent"];
  // The tests start sandboxes of their own, and some machines allow one level but not two.
  const nested = [bwrap, "--ro-bind", "/", "/", "--proc", "/proc", "--unshare-user", "--unshare-pid", "true"];
  if (bwrap && spawnSync(bwrap, [...options, ...nested]).status === 0) return [bwrap, ...options];
  console.error("This machine allows no nested namespaces, so the run keeps its network. It still gets no key.");
  return [];
}
