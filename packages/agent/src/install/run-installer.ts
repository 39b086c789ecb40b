import { AgentError } from "@understudy/core";
import {
  childEnvironment,
  createRunFolder,
  findBinary,
  startProcess,
  withArguments,
} from "@understudy/process/internal";
import { OutputTail, plainLine } from "../process-output.ts";
import type { InstallStep } from "./install-plan.ts";

const INSTALL_TIMEOUT_MS = 20 * 60_000;
/** The package managers' own settings. An install script gets no model key. */
const INSTALLER_VARIABLE = /^(npm_config_|uv_|pip_)/i;

/** Runs the steps in an empty folder, and throws at the first that fails. */
export async function runInstaller(
  steps: readonly InstallStep[],
  callerSignal: AbortSignal | undefined,
  onLine: (line: string) => void | Promise<void>,
): Promise<void> {
  const timeout = AbortSignal.timeout(INSTALL_TIMEOUT_MS);
  const signal = callerSignal ? AbortSignal.any([callerSignal, timeout]) : timeout;
  const folder = await createRunFolder();
  const cwd = folder.path;
  const inherit = Object.keys(process.env).filter((name) => INSTALLER_VARIABLE.test(name));
  try {
    for (const { program, args, env: set } of steps) {
      const binary = findBinary(program);
      if (!binary) throw failure(`${program} was not found. Install it, then try again.`);
      const env = childEnvironment({ cwd, inherit, set });
      const running = await startProcess({ command: withArguments(binary, args), cwd, env, signal, runFolder: cwd });
      const tail = new OutputTail();
      for await (const { lines } of running) {
        for (const line of lines.map(plainLine).filter(Boolean)) await onLine(tail.add(line));
      }
      const exit = await running.exited;
      if (exit.code !== 0) throw failure(`${program} ended with ${exit.code ?? exit.signal}: ${tail}`);
    }
  } catch (error) {
    throw timeout.aborted ? failure(`The installer did not finish in ${INSTALL_TIMEOUT_MS / 60_000} minutes.`) : error;
  } finally {
    await folder.remove();
  }
}

function failure(message: string): AgentError {
  return new AgentError({ kind: "unavailable", message });
}
