import { existsSync, readFileSync } from "node:fs";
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
