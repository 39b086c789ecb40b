import { AgentError, type Permission, type TurnRequest } from "@understudy/core";
import type { Enforcement } from "@understudy/core/catalog";
import { checkSandbox, hasSandboxProgram, type SandboxCheck } from "@understudy/process/internal";
import type { Access, Cli, CliTurn, HasSandbox } from "./driver.ts";

type Limited = Exclude<Permission, "full-access">;

export interface Confinement {
  readonly access: Access;
  readonly sandbox?: Extract<SandboxCheck, { works: true }>;
}

/** The levels that look enforceable on this machine. Starts nothing, so a broken sandbox shows only in a run. */
export async function enforceableLevels(cli: Cli): Promise<Permission[]> {
  const levels: Permission[] = [];
  for (const level of ["read-only", "workspace-write"] as const) {
    const { ways } = await waysToEnforce(cli, level, hasSandboxProgram);
    if (ways.some((way) => way !== "os-sandbox" || hasSandboxProgram())) levels.push(level);
  }
  return [...levels, "full-access"];
}

/** The first of the entry's ways that works here. Fails `unsupported` rather than run with more access. */
export async function confine(
  cli: Cli,
  request: TurnRequest,
  warn: CliTurn["warn"],
  hidesFiles = false,
): Promise<Confinement> {
  const { permission, builtinTools, cwd } = request;
  const { label = cli.entry.id, features } = cli.entry;
  if (builtinTools === false && !features?.noTools) {
    const message = `${label} cannot be run without its own tools. Leave builtinTools out, or use another runtime.`;
    throw new AgentError({ kind: "unsupported", message });
  }
  // Without a folder there is nothing for its tools to work on but the host's own files.
  const isToolless = features?.noTools === true && !(builtinTools ?? cwd !== undefined);
  const access = (tools: Access["tools"], sandboxed = false): Access => ({
    permission,
    sandboxed,
    tools: isToolless ? "no-tools" : tools,
  });
  // Only the OS sandbox can enclose a whole CLI, whatever the level.
  if (permission === "full-access" && !request.confine) return { access: access(permission) };

  let { ways, obstacle = "its entry lists no other mechanism for that level" } =
    request.confine || permission === "full-access"
      ? { ways: ["os-sandbox" as const], obstacle: undefined }
      : await waysToEnforce(cli, permission);
  // Its own rules hold the level, but only the sandbox can keep a file from it.
  const isWorthSandbox =
    hidesFiles && !isToolless && cli.entry.permissions?.["workspace-write"]?.includes("os-sandbox");
  if (isWorthSandbox) ways = ["os-sandbox", ...ways];
  for (const way of ways) {
    if (way === "native") return { access: access(permission) };
    if (way === "no-shell") {
      if (!isToolless) warn("shell_disabled", `${label} runs without its shell to hold ${permission}: ${obstacle}.`);
      return { access: access(permission === "read-only" ? permission : way) };
    }
    const sandbox = await checkSandbox();
    const tools = permission === "read-only" && !cli.driver.hasOwnSandbox ? permission : "full-access";
    if (sandbox.works) return { access: access(tools, true), sandbox };
    obstacle = sandbox.reason;
  }
  const narrower = permission === "workspace-write" && (await waysToEnforce(cli, "read-only")).ways.includes("native");
  const message = `${label} cannot be held to ${permission}: ${obstacle}. Otherwise ask for ${narrower ? '"read-only", or ' : ""}"full-access" with a cwd if the machine itself is disposable, or use another runtime.`;
  throw new AgentError({ kind: "unsupported", message });
}

async function waysToEnforce(
  { entry, driver }: Cli,
  level: Limited,
  hasSandbox: HasSandbox = async () => (await checkSandbox()).works,
): Promise<{ ways: Enforcement[]; obstacle: string | undefined }> {
  const listed = entry.permissions?.[level] ?? ["os-sandbox" as const];
  const obstacles = await Promise.all(listed.map((way) => driver.obstacleTo?.(way, level, hasSandbox)));
  return { ways: listed.filter((_, index) => !obstacles[index]), obstacle: obstacles.find(Boolean) };
}
