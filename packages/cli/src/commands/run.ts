import {
  AgentError,
  type AgentRequest,
  type AgentRuntime,
  defineChain,
  type Effort,
  type Permission,
} from "@understudy/core";
import { checkRequest, savingSession } from "@understudy/core/internal";
import { EXIT } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { readImage } from "../run/files.ts";
import { showRun } from "../run/show-run.ts";
import {
  chainOptionsOf,
  isolatedIfAsked,
  keepUndone,
  reportFiles,
  type WorkspaceFlags,
} from "../run/workspace-flags.ts";
import { readStdin } from "../terminal/input.ts";
import { note } from "../terminal/output.ts";

interface RunFlags extends WorkspaceFlags {
  readonly runtime?: readonly string[];
  readonly agent?: string;
  readonly model?: string;
  readonly effort?: Effort;
  readonly cwd?: string;
  readonly permission?: Permission;
  readonly trustWorkspace?: boolean;
  readonly system?: string;
  readonly image?: readonly string[];
  readonly session?: string;
  readonly runId?: string;
  readonly wait?: boolean;
  readonly tenant?: string;
  readonly maxCost?: number;
  readonly timeout?: number;
  readonly idleTimeout?: number;
}

export async function run(invocation: Invocation<RunFlags>): Promise<number | undefined> {
  const { flags, report, signal } = invocation;
  // Checked here first, so that a slip in a flag is not hidden behind "no agent is installed".
  const asked = checkRequest(await requestOf(invocation), "understudy");
  const options = await chainOptionsOf(flags);
  const file = flags.session
    ? await (await import("../run/session-file.ts")).SessionFile.open(flags.session, signal)
    : undefined;
  try {
    const request = file
      ? savingSession(checkRequest({ ...asked, session: file.session }, "understudy"), file.save)
      : asked;
    const home = await invocation.home();
    const described = flags.agent === undefined ? undefined : await home.loadAgent(flags.agent, { chain: options });
    const chain = described ?? (await home.registry.chain(flags.runtime, options));
    const agent = await isolatedIfAsked(flags.wait ? waiting(chain) : chain, flags);
    const cwd = request.cwd ?? (flags.isolate ? described?.dir : undefined);
    const shown = showRun(agent.stream({ ...request, cwd }), home.warnings, (patch) => keepUndone(home.dir, patch));
    const response = await shown.catch(async (error: unknown) => {
      if (AgentError.is(error)) await reportFiles(error, flags);
      throw error;
    });
    const arePatchesSaved = await reportFiles(response, flags);
    await file?.save(response.session);
    report(response, () => response.text);
    return file?.failure || !arePatchesSaved ? EXIT.failed : undefined;
  } catch (error) {
    if (AgentError.is(error) && error.session && error.attempts.length > 0) await file?.save(error.session);
    throw error;
  } finally {
    await file?.close();
    if (file?.failure) note(`error: ${file.failure}`, "red");
  }
}

function waiting(runtime: AgentRuntime): AgentRuntime {
  return defineChain({ id: runtime.id, waitForReset: true, members: () => [{ runtime }] });
}

async function requestOf({ operands: [typed], flags, signal }: Invocation<RunFlags>): Promise<AgentRequest> {
  const { model, effort, permission, system, tenant, runId } = flags;
  const readsStdin = typed === "-" || (typed === undefined && !process.stdin.isTTY);
  return {
    ...{ model, effort, permission, system, tenant, runId, signal },
    prompt: readsStdin ? await readStdin(signal) : (typed ?? ""),
    cwd: flags.cwd ?? (flags.agent === undefined ? process.cwd() : undefined),
    images: flags.image && (await Promise.all(flags.image.map(readImage))),
    trustWorkspace: flags.trustWorkspace,
    maxCostUsd: flags.maxCost,
    timeoutMs: flags.timeout ?? (flags.wait ? Infinity : undefined),
    idleTimeoutMs: flags.idleTimeout,
  };
}
