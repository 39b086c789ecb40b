import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "../command.ts";
import { childEnvironment } from "../environment.ts";
import { findBinary } from "../find-binary.ts";
import { probe } from "../probe.ts";
import { createRunFolder } from "../run-folder.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import type { SandboxPolicy } from "./policy.ts";
import { seatbeltArguments } from "./seatbelt.ts";

export type SandboxCheck =
  | { readonly works: true; wrap(command: Command, policy: SandboxPolicy): Command }
  | { readonly works: false /** Says what to do about it. */; readonly reason: string };

const checks = new Map<string, Promise<SandboxCheck>>();

/** Whether the sandbox's program is installed. Starts nothing, so it cannot tell whether it works. */
export function hasSandboxProgram(): boolean {
  return sandboxProgram() !== undefined;
}

/** Tries the sandbox, once: containers and some distributions install bubblewrap but forbid its namespaces. */
export async function checkSandbox(): Promise<SandboxCheck> {
  const program = sandboxProgram();
  if (program === undefined) {
    const reason =
      process.platform === "linux"
        ? "bubblewrap is not installed (install the `bubblewrap` package)"
        : `there is no OS sandbox on ${process.platform} (use WSL 2 or a container)`;
    return { works: false, reason };
  }
  const check = checks.get(program) ?? trySandbox(program);
  checks.set(program, check);
  // A full disk says nothing about the sandbox.
  check.catch(() => checks.delete(program));
  return check;
}

function sandboxProgram(): string | undefined {
  if (process.platform === "linux") return findBinary("bwrap", { pathOnly: true })?.file;
  return process.platform === "darwin" ? findBinary("/usr/bin/sandbox-exec")?.file : undefined;
}

async function trySandbox(program: string): Promise<SandboxCheck> {
  const argumentsFor = process.platform === "linux" ? bubblewrapArguments : seatbeltArguments;
  const wrap = (command: Command, policy: SandboxPolicy): Command => ({
    file: program,
    args: [...argumentsFor(policy), command.file, ...command.args],
  });

  const folder = await createRunFolder();
  try {
    const cwd = await folder.folder("inside");
    const writeBoth = { file: "/bin/sh", args: ["-c", "echo > allowed; echo > ../forbidden"] };
    const command = wrap(writeBoth, { cwd, writable: [cwd] });
    const result = await probe({ command, cwd, env: childEnvironment({ cwd }), timeoutMs: 15_000 });
    if (existsSync(join(folder.path, "forbidden"))) {
      return { works: false, reason: `${program} let a test write through (reinstall it)` };
    }
    if (existsSync(join(cwd, "allowed"))) return { works: true, wrap };
    if (!result) checks.delete(program);
    const said = result?.stderr.trim().split("\n")[0] || "no answer";
    return { works: false, reason: `${program} does not work here (${said}; allow unprivileged user namespaces)` };
  } finally {
    await folder.remove();
  }
}
