import { spawn } from "node:child_process";
import type { ProcessTree } from "./end-tree.ts";

// A fixed script: its values come as arguments and variables. `read` returns only when the host's end of the pipe
// closes, which the kernel does however the host dies. The marker is joined from two halves so that the watchdog's
// own environment does not match it.
const SCRIPT = `
trap '' HUP INT TERM
read -r _
marker=$MARKER_HEAD$MARKER_TAIL
marked() {
  if [ -r /proc/self/environ ]; then grep -lF "$marker" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -axwwE -o pid=,command= | grep -F "$marker" | awk '{ print $1 }'; fi
}
family() { for pid; do echo "$pid"; family $(cat /proc/"$pid"/task/*/children); done; }
members=$(family "$1" $(marked) | sort -u)
kill -s TERM -- "-$1" $members
sleep 0.3
for _ in 1 2 3; do kill -s KILL -- "-$1" $(family $members $(marked) | sort -u); done
if [ -n "$2" ]; then chmod -R u+rwX "$2"; rm -rf "$2"; fi
`;

/**
 * Ends the tree and removes `folder` if the host dies first, even by `kill -9`. A sleeping `sh` costs about a
 * hundredth of what a second Node process would. Call the result to dismiss it.
 */
export function startWatchdog(tree: ProcessTree, folder: string | undefined): () => Promise<void> {
  const watchdog = spawn("/bin/sh", ["-c", SCRIPT, "understudy-watchdog", String(tree.pid), folder ?? ""], {
    cwd: "/",
    env: {
      PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`,
      MARKER_HEAD: tree.marker.slice(0, 8),
      MARKER_TAIL: tree.marker.slice(8),
    },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // An image without /bin/sh gets no watchdog; the run itself does not need one.
  const gone = new Promise<unknown>((resolve) => watchdog.once("exit", resolve).on("error", resolve));
  return async () => {
    watchdog.kill("SIGKILL");
    await gone;
  };
}
