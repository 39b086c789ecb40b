import type { JsonObject, Permission } from "@understudy/core";
import type { Enforcement } from "@understudy/core/catalog";
import { findBinary, type HasSandbox } from "@understudy/runtime-cli-generic/internal";

export const SANDBOX_ADVICE =
  "To give Claude Code its shell at workspace-write, install bubblewrap and socat and allow user namespaces (on Windows, use WSL 2).";

/** Claude Code confines its shell with `sandbox-exec` on macOS, and with bubblewrap and socat from `PATH` on Linux. */
export async function canEnforce(
  enforcement: Enforcement,
  permission: Permission,
  hasSandbox: HasSandbox,
): Promise<boolean> {
  if (enforcement !== "native" || permission !== "workspace-write") return true;
  if (process.platform === "linux" && !findBinary("socat", { pathOnly: true })) return false;
  return hasSandbox();
}

/** Settings under which no command runs outside that sandbox, or sees the named variables. */
export function sandboxSettings(hiddenVariables: readonly string[]): JsonObject {
  return {
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      credentials: { envVars: hiddenVariables.map((name) => ({ name, mode: "deny" })) },
    },
  };
}
