import { createHash } from "node:crypto";
import { AgentError, type McpServer, type TurnRequest } from "@understudy/core";
import { invalid, quote } from "@understudy/core/internal";
import { createRunFolder, type ProcessOptions, probeVersion, type RunFolder } from "@understudy/process/internal";
import { defaultModel, locateBinary, notInstalled, signInFor } from "../account/describe.ts";
import { openHome, type RunHome } from "../account/home.ts";
import { guardRenewal } from "../account/renewal.ts";
import { runEnvironment } from "../account/run-environment.ts";
import type { SignIn } from "../account/sign-in.ts";
import { warmUp } from "../probes/warm-up.ts";
import { relayFor } from "../relay/relay-for.ts";
import { openRepository, warnOfUnheldRules } from "../repository/open-repository.ts";
import { withInstructions } from "../repository/placement.ts";
import { bridgeWithRepository } from "../repository/servers.ts";
import { confine } from "./access.ts";
import type { Access, Cli, CliSetup, CliTurn, Invocation } from "./driver.ts";
import { isOutside } from "./is-outside.ts";
import type { ServedTools } from "./tool-bridge.ts";

/** What lasts as long as the CLI's process: its sign-in, folders, sandbox and tool bridge. */
export interface PreparedConnection {
  readonly setup: CliSetup;
  readonly folder: RunFolder;
  readonly home: RunHome;
  /** The vendor's session to open, by the vendor's own id. */
  readonly resume: TurnRequest["resume"];
  /** Appended to the vendor's session id. */
  readonly sessionTag: string;
  /** Whether a later process could open the session. */
  readonly isResumable: boolean;
  /** The exact process for what a driver has planned. */
  processFor(turn: CliTurn, invocation: Invocation): Promise<ProcessOptions>;
}

export interface ConnectionScope extends Pick<CliTurn, "warn" | "defer"> {
  /** Set for a two-way connection. */
  readonly live?: {
    /** The entry as the two-way driver has changed it. */
    readonly entry: Cli["entry"];
    readonly lastingHome: string | undefined;
    readonly tools: ServedTools;
    /** The turn being run. Unset before the first and between two. */
    current(): TurnRequest | undefined;
  };
}

/** Settles everything that does not depend on the prompt. `request.signal` fires when the connection is to end. */
export async function prepareConnection(
  given: Cli,
  request: TurnRequest,
  { warn, defer, live }: ConnectionScope,
): Promise<PreparedConnection | "session_lost"> {
  const direct = { ...given, entry: live?.entry ?? given.entry };
  const binary = locateBinary(direct);
  if (!binary) throw new AgentError({ kind: "unavailable", message: notInstalled(direct) });
  const own = signInFor(direct, request.credentials, request.model);
  const model = request.model ?? (direct.entry.needsModel && !own.usesLogin ? defaultModel(direct, own) : undefined);
  refuseUnusable(direct, own, model);
  const { cli, signIn, relay } = await relayFor(direct, own, request, { warn, defer });
  const { entry, options } = cli;
  const { features = {} } = entry;
  if (entry.deprecated) warn("runtime_deprecated", entry.deprecated);
  if (signIn.ignoredVariable) {
    const fact = `${signIn.ignoredVariable} does not apply to an account or to a request's credentials`;
    warn("base_url_ignored", `${fact}. To use it, give it as baseUrl, or as the account's base_url in config.toml.`);
  }
  const repository = await openRepository(cli, request, warn);
  if (request.confine && Object.keys(repository.servers).length > 0) {
    throw unsupported("trustWorkspace would start the repository's MCP servers unconfined. Leave out it or confine.");
  }
  const { access, sandbox } = await confine(cli, request, warn, repository.hidden.length > 0);
  warnOfUnheldRules(cli, repository, access, warn);
  if (sandbox) await warmUp(cli, { binary, signIn, signal: request.signal });

  // A CLI that always has a private home files sessions by folder, and a private folder will not exist again.
  const hasLastingHome = !request.confine && (request.cwd !== undefined || !given.entry.home?.private);
  const isResumable = Boolean(features.resume) && hasLastingHome;
  const sessionTag = features.resume === "same-setup" ? setupTag(request, access, live !== undefined) : "";
  const earlier = isResumable ? request.resume : undefined;
  if (earlier && !earlier.id.endsWith(sessionTag)) return "session_lost";
  const resume = earlier && { ...earlier, id: earlier.id.slice(0, earlier.id.length - sessionTag.length) };

  await guardRenewal(cli, { binary, signIn, model, defer, signal: request.signal, isSandboxed: access.sandboxed });
  const folder = await createRunFolder();
  defer(folder.remove);
  const cwd = request.cwd ?? (await folder.folder("workspace"));
  const home = await openHome(
    entry,
    options,
    { ...signIn, keepsSessions: isResumable, lastingHome: request.confine ? undefined : live?.lastingHome },
    folder,
  );
  defer(home.save);

  function isRelayed(server: McpServer): boolean {
    // A level does not limit the caller's own tools, so their servers must start outside the sandbox.
    const mustNotBeItsChild = "command" in server && (access.sandboxed || live !== undefined);
    return features.mcp === "relay" || mustNotBeItsChild || Boolean(request.approve ?? request.confine);
  }
  const bridge = { cwd, defer, isMerged: features.mcp === "merge", isRelayed, served: live?.tools };
  const holdsHome = signIn.home !== undefined && !isOutside(cwd, signIn.home) && isOutside(signIn.home, cwd);
  const setup: CliSetup = {
    ...{ entry, options, model, cwd, access, relay, repository },
    system: features.system ? withInstructions(entry, repository, request.system) : undefined,
    tmp: folder.path,
    guarded: [...(home.readOnly ?? []), ...repository.readOnly, ...(holdsHome ? [signIn.home] : [])],
    home: home.path,
    credential: signIn.credential,
    route: signIn.route,
    baseUrl: signIn.baseUrl,
    mcpServers: await bridgeWithRepository(request, repository.servers, bridge, warn),
    version: () => probeVersion(binary),
    writeFile: folder.write,
  };

  const processFor = async (turn: CliTurn, invocation: Invocation): Promise<ProcessOptions> => {
    const argv = [binary.file, ...binary.args, ...argumentsOf(turn, invocation)];
    const [file = binary.file, ...args] = invocation.wrap?.(argv) ?? argv;
    const canWrite = access.permission !== "read-only";
    const policy = {
      cwd,
      writable: [folder.path, ...home.writable, ...(invocation.writable ?? []), ...(canWrite ? [cwd] : [])],
      readOnly: [...setup.guarded, ...(canWrite ? [] : [cwd])],
      hidden: repository.hidden,
    };
    const scratch = await folder.folder("tmp");
    const usesLoopback = relay !== undefined || Object.keys(setup.mcpServers).length > 0;
    const open = {
      policy,
      env: runEnvironment(cli, { signIn, home, cwd, scratch, usesLoopback, planned: invocation.env }),
    };
    const scope = { setup, warn, defer, programs: [binary.file, file], realHome: signIn.home };
    const launch = request.confine
      ? await (await import("../relay/confined.ts")).confined(request.confine, open, scope)
      : open;
    const { env } = launch;
    const command = sandbox?.wrap({ file, args }, launch.policy) ?? { file, args };
    return { command, cwd, env, input: invocation.stdin, signal: request.signal, runFolder: folder.path };
  };
  return { setup, folder, home, resume, sessionTag, isResumable, processFor };
}

/** A session that keeps its first tools would widen a later, narrower turn, so it is resumed only with the same ones. */
function setupTag(request: TurnRequest, access: Access, isLive: boolean): string {
  const { system, tools = {}, mcpServers = {}, trustWorkspace } = request;
  // Two-way mode limits the tools by other means, which print mode would not find in the session.
  const limit = isLive && access.tools !== "full-access" ? `live ${access.tools}` : access.tools;
  const servers = [...Object.keys(mcpServers).sort(), ...(trustWorkspace ? [".mcp.json"] : [])];
  const setup = JSON.stringify([limit, system, Object.keys(tools).length > 0, servers]);
  return `:${createHash("sha256").update(setup).digest("hex").slice(0, 12)}`;
}

function refuseUnusable({ entry, options }: Cli, signIn: SignIn, model: string | undefined): void {
  const { label = entry.id } = entry;
  // The request's model chose another provider than the one described, so the runtime itself is not at fault.
  if (signIn.missing) throw new AgentError({ kind: "unavailable", scope: "request", message: signIn.missing });
  if (options.baseUrl && !entry.features?.baseUrl) throw unsupported(`${label} takes no baseUrl. Leave it out.`);
  if (options.configDir && !entry.home?.variable) throw unsupported(`${label} takes no configDir. Leave it out.`);
  // OpenCode would fill `{file:path}` with that file, and could repeat it in an error.
  if (model && /^-|[{}]/.test(model)) throw invalid(`${quote(model)} reads as a flag or a template, not a model id.`);
  if (model === undefined && entry.needsModel && !signIn.usesLogin) {
    throw unsupported(`${label} has no default model for ${signIn.provider}. Pass model.`);
  }
}

function argumentsOf({ entry, options, prompt }: CliTurn, { args, lastArgs = [] }: Invocation): string[] {
  const renames = new Map(Object.entries(entry.renameFlags ?? {}));
  const rename = (argument: string): readonly string[] => {
    if (argument === prompt) return [argument];
    const [flag = ""] = argument.split("=", 1);
    const renamed = renames.get(flag);
    const value = argument.slice(flag.length);
    return renamed?.map((part, index) => (index === renamed.length - 1 ? part + value : part)) ?? [argument];
  };
  return [...args.flatMap(rename), ...(options.extraArgs ?? []), ...lastArgs.flatMap(rename)];
}

function unsupported(message: string): AgentError {
  return new AgentError({ kind: "unsupported", message });
}
