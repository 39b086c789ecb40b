import { stripVTControlCharacters } from "node:util";
import type { AgentRequest, Verdict } from "@understudy/core";
import { startProcess } from "@understudy/process/internal";

/** A test runner's verdict is at the end of its output. */
const KEPT_CHARACTERS = 8000;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^UNDERSTUDY_STORE$/i;

/** Runs the user's own command line where the agent worked. All that it starts ends with it, or with the run. */
export async function check(line: string, { cwd = process.cwd(), signal }: AgentRequest<unknown>): Promise<Verdict> {
  const command =
    process.platform === "win32"
      ? { file: process.env.ComSpec ?? "cmd.exe", args: ["/d", "/s", "/c", line] }
      : { file: "/bin/sh", args: ["-c", line] };
  // It runs code that an agent wrote, and its output goes to a model.
  const harmless = Object.entries(process.env).filter(([name]) => !SECRET_NAME.test(name));
  const env = { ...(Object.fromEntries(harmless) as Record<string, string>), PWD: cwd };
  const running = await startProcess({ command, cwd, env, signal });
  let output = "";
  for await (const { lines } of running) output = [output, ...lines].join("\n").slice(-KEPT_CHARACTERS);
  const { code, signal: killedBy } = await running.exited;
  if (code === 0) return true;
  const ending = code === undefined ? `was ended by ${killedBy}` : `exited with ${code}`;
  return `\`${line}\` ${ending}.${stripVTControlCharacters(output).replace(/^\n?(?=.)/, "\n")}`;
}
