import { createHash } from "node:crypto";
import { AgentError, type Image, type TurnRequest } from "@understudy/core";
import { invalid, quote } from "@understudy/core/internal";
import { createRunFolder, type ProcessOptions, probeVersion, type RunFolder } from "@understudy/process/internal";
import { defaultModel, locateBinary, notInstalled, signInFor } from "../account/describe.ts";
import { openHome } from "../account/home.ts";
import { runEnvironment } from "../account/run-environment.ts";
import type { SignIn } from "../account/sign-in.ts";
import { warmUp } from "../probes/warm-up.ts";
import { confine } from "./access.ts";
import type { Access, Cli, CliImage, CliTurn, Invocation } from "./driver.ts";
import { isOutside } from "./is-outside.ts";
import { composePrompt, escapePrompt } from "./prompt.ts";
import { bridgeServers } from "./tool-bridge.ts";

export interface PreparedTurn {
  readonly turn: CliTurn;
  readonly process: ProcessOptions;
  /** Appended to the vendor's session id. Unset when the session does not outlive this start. */
  readonly sessionTag: string | undefined;
}

/** Settles everything about one start of the CLI, up to its exact command. */
export async function prepareTurn(
  cli: Cli,
  request: TurnRequest,
  { rerun, warn, defer }: Pick<CliTurn, "rerun" | "warn" | "defer">,
): Promise<PreparedTurn | "session_lost"> {
  const { entry, options, driver } = cli;
  const { features = {} } = entry;
  const binary = locateBinary(cli);
  if (!binary) throw new AgentError({ kind: "unavailable", message: notInstalled(cli) });
  const signIn = signInFor(cli, request.credentials, request.model);
  const model = request.model ?? (entry.needsModel && !signIn.usesLogin ? defaultModel(cli, signIn) : undefined);
  refuseUnusable(cli, signIn, model);
  if (entry.deprecated) warn("runtime_deprecated", entry.deprecated);
  if (signIn.ignoredVariable) {
    const fact = `${signIn.ignoredVariable} does not apply to an account or to a request's credentials`;
    warn("base_url_ignored", `${fact}. To use it, give it as baseUrl, or as the account's base_url in config.toml.`);
  }
  const { access, sandbox } = await confine(cli, request, warn);
  if (sandbox) await warmUp(cli, { binary, signIn, signal: request.signal });

  // A private home files sessions by folder, and a private folder will not exist again.
  const isResumable = Boolean(features.resume) && (request.cwd !== undefined || !entry.home?.private);
  const tag = features.resume === "same-setup" ? setupTag(request, access) : "";
  const earlier = isResumable ? request.resume : undefined;
  if (earlier && !earlier.id.endsWith(tag)) return "session_lost";
  const resume = earlier && { ...earlier, id: earlier.id.slice(0, earlier.id.length - tag.length) };

  const folder = await createRunFolder();
  defer(folder.remove);
  const cwd = request.cwd ?? (await folder.folder("workspace"));
  const home = await openHome(entry, options, { ...signIn, keepsSessions: isResumable }, folder);
  defer(home.close);

  const images = await Promise.all((request.images ?? []).map((image, index) => saveImage(image, index, folder)));
  const imagePaths = features.images === "read-tool" ? images.map(({ path }) => path) : [];
  if (imagePaths.length > 0) {
    const { label = entry.id } = entry;
    if (access.tools === "no-tools") throw unsupported(`${label} needs a cwd and its own tools to open an image.`);
    warn("images_by_path", `${label} takes no images, so the model was asked to open them with its file tool.`);
  }
  const prompt = composePrompt({
    prompt: request.prompt,
    history: resume?.unseen ?? request.history,
    system: features.system ? undefined : request.system,
    imagePaths,
  });

  const turn: CliTurn = {
    ...{ entry, options, request, model, resume, cwd, access, rerun, warn, defer },
    prompt: escapePrompt(prompt, entry, cwd, warn),
    system: (features.system && request.system) || undefined,
    images: features.images === true ? images : [],
    tmp: folder.path,
    home: home.path,
    credential: signIn.credential,
    baseUrl: signIn.baseUrl,
    mcpServers: await bridgeServers(request, {
      cwd,
      defer,
      isMerged: features.mcp === "merge",
      // A level does not limit the caller's own tools, so their servers must start outside the sandbox.
      isRelayed: (server) => features.mcp === "relay" || (access.sandboxed && "command" in server),
    }),
    version: () => probeVersion(binary),
    writeFile: folder.write,
  };

  const invocation = await driver.plan(turn);
  const argv = [binary.file, ...binary.args, ...argumentsOf(turn, invocation)];
  const [file = binary.file, ...args] = invocation.wrap?.(argv) ?? argv;
  const canWrite = access.permission !== "read-only";
  const holdsHome = signIn.home !== undefined && !isOutside(cwd, signIn.home) && isOutside(signIn.home, cwd);
  const command = sandbox?.wrap(
    { file, args },
    {
      cwd,
      writable: [folder.path, ...home.writable, ...(invocation.writable ?? []), ...(canWrite ? [cwd] : [])],
      readOnly: [...(canWrite ? [] : [cwd]), ...(holdsHome ? [signIn.home] : [])],
    },
  ) ?? { file, args };
  const scratch = await folder.folder("tmp");
  const hasMcpServers = Object.keys(turn.mcpServers).length > 0;
  const env = runEnvironment(cli, { signIn, home, cwd, scratch, hasMcpServers, planned: invocation.env });
  const process = { command, cwd, env, input: invocation.stdin, signal: request.signal, runFolder: folder.path };
  return { turn, process, sessionTag: isResumable ? tag : undefined };
}

/** A session that keeps its first tools would widen a later, narrower turn, so it is resumed only with the same ones. */
function setupTag({ system, tools = {}, mcpServers = {} }: TurnRequest, access: Access): string {
  const setup = JSON.stringify([access.tools, system, Object.keys(tools).length > 0, Object.keys(mcpServers).sort()]);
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

async function saveImage({ data, mediaType }: Image, index: number, folder: RunFolder): Promise<CliImage> {
  const bytes = typeof data === "string" ? Buffer.from(data, "base64") : Buffer.from(data);
  const extension = /^image\/(\w+)/i.exec(mediaType)?.[1]?.toLowerCase() ?? "img";
  const path = await folder.write(`images/${index + 1}.${extension}`, bytes);
  return { path, mediaType, base64: bytes.toString("base64") };
}

function unsupported(message: string): AgentError {
  return new AgentError({ kind: "unsupported", message });
}
