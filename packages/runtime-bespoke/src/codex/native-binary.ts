import { existsSync, readdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const LAUNCHER = /[\\/]@openai[\\/]codex[\\/]bin[\\/]codex\.js$/;

/**
 * The command without npm's launcher, a Node script that only starts the native binary and costs a third of a short
 * turn's CPU. Any other install, or a layout that we do not know, is left as it is.
 */
export function withoutLauncher(command: readonly string[]): readonly string[] {
  // A Windows shim has been resolved to Node and the script.
  const place = process.platform === "win32" && LAUNCHER.test(command[1] ?? "") ? 1 : 0;
  try {
    const launcher = realpathSync.native(command[place] ?? "");
    if (!LAUNCHER.test(launcher)) return command;
    const manifest = createRequire(launcher).resolve(`@openai/codex-${process.platform}-${process.arch}/package.json`);
    const vendor = join(dirname(manifest), "vendor");
    const name = process.platform === "win32" ? "codex.exe" : "codex";
    const native = readdirSync(vendor)
      .map((target) => join(vendor, target, "bin", name))
      .find((path) => existsSync(path));
    return native ? [native, ...command.slice(place + 1)] : command;
  } catch {
    return command;
  }
}
