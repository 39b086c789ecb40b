import { pathRules, realPaths, type SandboxPolicy } from "./policy.ts";

const BASE_PROFILE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper"))',
  '(allow file-write* (regex #"^/dev/(fd/|ttys)[0-9]+$"))',
  // Each of these has another process, outside the sandbox, do the work.
  "(deny appleevent-send lsopen job-creation)",
];

/** The arguments of macOS's `sandbox-exec` that come before the command. Paths are parameters, never profile text. */
export function seatbeltArguments(policy: SandboxPolicy): string[] {
  if (policy.enclosure) throw new TypeError("sandbox-exec cannot enclose a process.");
  const hidden = realPaths(policy.hidden ?? []).map((path) => ({ path, access: "hidden" }));
  const rules = [...pathRules(policy), ...hidden];
  const clauses = rules.map(({ access }, index) => {
    const path = `(param "PATH_${index}")`;
    if (access === "hidden") return `(deny file-read* file-write* (subpath ${path}))`;
    if (access === "pinned") return `(deny file-write-unlink (literal ${path}))`;
    return `(${access === "writable" ? "allow" : "deny"} file-write* (subpath ${path}))`;
  });
  const parameters = rules.flatMap(({ path }, index) => ["-D", `PATH_${index}=${path}`]);
  return ["-p", [...BASE_PROFILE, ...clauses].join("\n"), ...parameters, "--"];
}
