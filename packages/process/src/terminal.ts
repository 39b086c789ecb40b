import type { Command } from "./command.ts";
import { findBinary } from "./find-binary.ts";

/**
 * The command under a pseudo-terminal, by way of the system's `script`; `undefined` where there is none.
 * Its stderr joins its stdout. Give it no input, which a terminal would echo and edit.
 */
export function underTerminal(command: Command): Command | undefined {
  const script = process.platform === "win32" ? undefined : findBinary("script");
  if (!script) return undefined;
  const argv = [command.file, ...command.args];
  if (process.platform !== "linux") return { file: script.file, args: ["-q", "/dev/null", ...argv] };

  // util-linux takes only a line for $SHELL. The line holds nothing but references to variables, so no shell parses
  // the arguments, and `env` takes those variables away again.
  const names = argv.map((_, index) => `UNDERSTUDY_ARGUMENT_${index}`);
  const line = [
    "exec env",
    ...names.map((name) => `-u ${name}`),
    `/bin/sh -c 'exec "$@"' sh`,
    ...names.map((name) => `"$${name}"`),
  ].join(" ");
  const variables = names.map((name, index) => `${name}=${argv[index]}`);
  return { file: "/usr/bin/env", args: ["SHELL=/bin/sh", ...variables, script.file, "-qefc", line, "/dev/null"] };
}
