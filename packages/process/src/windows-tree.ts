import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { sendSignal, within } from "./end-tree.ts";
import { onHostExit } from "./host-exit.ts";

const TASKKILL_OPTIONS = { windowsHide: true, timeout: 5000 } as const;

/**
 * Windows has no TERM for a console program, and knows a tree only while its root lives. Returns the function that ends
 * the tree, which also happens if the host exits first.
 */
export function guardOnWindows({ pid, exited }: { pid: number; exited: Promise<unknown> }): () => Promise<void> {
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  const args = ["/pid", String(pid), "/t", "/f"];
  const forget = onHostExit(() => spawnSync(taskkill, args, TASKKILL_OPTIONS));
  // Once it has exited, its id may be another program's.
  let hasExited = false;
  const gone = exited.then(() => {
    hasExited = true;
    forget();
  });

  return async () => {
    if (hasExited) return;
    const failure = await new Promise((resolve) => execFile(taskkill, args, TASKKILL_OPTIONS, resolve));
    if (failure && !hasExited) sendSignal(pid, "SIGKILL");
    await within(gone, TASKKILL_OPTIONS.timeout);
  };
}
