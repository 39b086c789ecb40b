import type { JsonObject, Permission } from "@understudy/core";
import type { Enforcement } from "@understudy/core/catalog";
import { findBinary } from "@understudy/process/internal";
import type { CliTurn, HasSandbox } from "@understudy/runtime-cli-generic/internal";

/** Claude Code confines its shell with `sandbox-exec` on macOS, and with bubblewrap and socat from `PATH` on Linux. */
export async function obstacleTo(
  enforcement: Enforcement,
  permission: Permission,
  hasSandbox: HasSandbox,
): Promise<string | undefined> {
  if (enforcement !== "native" || permission !== "workspace-write") return undefined;
  const hasSocat = process.platform !== "linux" || findBinary("socat", { pathOnly: true });
  if (hasSocat && (await hasSandbox())) return undefined;
  return "its sandbox needs bubblewrap, socat and user namespaces (on Windows, WSL 2)";
}

/** Settings under which no command runs outside that sandbox, or sees the named variables and the denied files. */
export function sandboxSettings(
  hiddenVariables: readonly string[],
  { hidden, readOnly }: CliTurn["repository"],
): JsonObject {
  return {
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      filesystem: { denyRead: [...hidden], denyWrite: [...readOnly] },
      credentials: { envVars: hiddenVariables.map((name) => ({ name, mode: "deny" })) },
    },
  };
}
