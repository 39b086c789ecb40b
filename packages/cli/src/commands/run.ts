import type { AgentRequest, Effort, Permission } from "@understudy/core";
import { checkRequest } from "@understudy/core/internal";
import type { Invocation } from "../invocation.ts";
import { readImage, readSession, writeSession } from "../run/files.ts";
import { showRun } from "../run/show-run.ts";
import { readStdin } from "../terminal/input.ts";

interface RunFlags {
  readonly runtime?: readonly string[];
  readonly agent?: string;
  readonly model?: string;
  readonly effort?: Effort;
  readonly cwd?: string;
  readonly permission?: Permission;
  readonly system?: string;
  readonly image?: readonly string[];
  readonly session?: string;
  readonly tenant?: string;
  readonly maxCost?: number;
  readonly timeout?: number;
  readonly idleTimeout?: number;
}

export async function run(invocation: Invocation<RunFlags>): Promise<undefined> {
  const { flags, report } = invocation;
  // Checked here first, so that a slip in a flag is not hidden behind "no agent is installed".
  const request = checkRequest(await requestOf(invocation), "understudy");
  const home = await invocation.home();
  const agent = await (flags.agent === undefined ? home.registry.chain(flags.runtime) : home.loadAgent(flags.agent));
  const response = await showRun(agent.stream(request), home.warnings);
  report(response, () => response.text);
  if (flags.session) await writeSession(flags.session, response.session);
}

async function requestOf({ operands: [typed], flags, signal }: Invocation<RunFlags>): Promise<AgentRequest> {
  const { model, effort, permission, system, tenant } = flags;
  const readsStdin = typed === "-" || (typed === undefined && !process.stdin.isTTY);
  return {
    ...{ model, effort, permission, system, tenant, signal },
    prompt: readsStdin ? await readStdin(signal) : (typed ?? ""),
    cwd: flags.cwd ?? (flags.agent === undefined ? process.cwd() : undefined),
    images: flags.image && (await Promise.all(flags.image.map(readImage))),
    session: flags.session ? await readSession(flags.session) : undefined,
    maxCostUsd: flags.maxCost,
    timeoutMs: flags.timeout,
    idleTimeoutMs: flags.idleTimeout,
  };
}
