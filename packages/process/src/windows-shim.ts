import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "./command.ts";

// npm, pnpm and Yarn all end their shim with `"<the shim's folder>\<target>" %*`.
const TARGET = /"%(?:~dp0|dp0%)\\?([^"\r\n]+)"[ \t]+%\*/i;

/**
 * What a package manager's `.cmd` shim would launch. The shim itself needs cmd.exe, which cuts an argument at its
 * first line break and expands `%` and `&`. Any other batch file gives `undefined`.
 */
export function shimTarget(shim: string): Command | undefined {
  const text = readFileSync(shim, "utf8");
  if (/\bpowershell\b.*\.ps1/i.test(text)) return bundledProgram(dirname(shim));
  const relative = TARGET.exec(text)?.[1];
  if (relative === undefined) return undefined;
  const folder = dirname(shim);
  const target = join(folder, ...relative.split("\\"));
  if (!existsSync(target)) return undefined;
  if (/\.(exe|com)$/i.test(target)) return { file: target, args: [] };
  if (!/\bnode\.exe"/i.test(text)) return undefined;
  const bundledNode = join(folder, "node.exe");
  return { file: existsSync(bundledNode) ? bundledNode : process.execPath, args: [target] };
}

/**
 * Cursor's shim starts a PowerShell script, which would drop the quotes from an argument. That script runs the Node and
 * `index.js` beside it, or else those of its newest version.
 */
function bundledProgram(folder: string): Command | undefined {
  const versions = join(folder, "versions");
  const newestFirst = (existsSync(versions) ? readdirSync(versions) : [])
    .filter((name) => /^\d/.test(name))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return [folder, ...newestFirst.map((name) => join(versions, name))]
    .map((path) => ({ file: join(path, "node.exe"), args: [join(path, "index.js")] }))
    .find(({ file, args }) => [file, ...args].every((path) => existsSync(path)));
}
