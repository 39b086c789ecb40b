import { AgentError } from "@understudy/core";
import { stringify } from "smol-toml";

export type SettingValue = string | number | boolean | readonly string[];

/** The `-c` arguments for one setting. Codex splits the key at dots and `=`, with no way to quote one. */
export function setting(path: readonly string[], value: SettingValue): string[] {
  for (const key of path) checkBareKey(key);
  return ["-c", `${path.join(".")}=${stringify({ value }).slice("value = ".length).trimEnd()}`];
}

export function checkBareKey(name: string): void {
  if (/^[\w-]+$/.test(name)) return;
  const message = `Codex cannot take the name ${JSON.stringify(name)}. Use only letters, digits, "_" and "-".`;
  throw new AgentError({ kind: "unsupported", message });
}
