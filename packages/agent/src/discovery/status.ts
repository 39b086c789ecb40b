import type { Chain, RuntimeStatus, Target, TargetHealth } from "@understudy/core";
import { installCommand } from "@understudy/core/catalog";
import { compact, isRecord, messageOf, untilAborted } from "@understudy/core/internal";
import { type Binary, isVersionAtLeast, probeVersion } from "@understudy/runtime-cli-generic/internal";
import { checkTimeout } from "../check-timeout.ts";
import { apiKeyHint } from "../login/login-plan.ts";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import { cacheKey, type Discovery, type Finding } from "./cache.ts";
import type { DetectOptions, RuntimeReport, StatusOptions } from "./definition.ts";

const DEFAULT_TIMEOUT_MS = 10_000;

type Probed = Pick<RuntimeReport, "version" | "signedIn" | "message">;

export async function detect(discovery: Discovery, options: DetectOptions): Promise<RuntimeReport[]> {
  const { onResult, signal, ...each } = options;
  signal?.throwIfAborted();
  const reports = discovery.runtimes.table.catalog.map(async (kind) => {
    const report = await statusOf(discovery, kind, each);
    if (!signal?.aborted) onResult?.(report);
    return report;
  });
  // One listener for them all: Node prints a warning when a signal has more than ten.
  return signal ? untilAborted(Promise.all(reports), signal) : Promise.all(reports);
}

export async function statusOf(
  { runtimes, cache }: Discovery,
  kind: RuntimeKind,
  { refresh, signal, timeoutMs = DEFAULT_TIMEOUT_MS }: StatusOptions,
): Promise<RuntimeReport> {
  checkTimeout(timeoutMs);
  signal?.throwIfAborted();
  const entry = runtimes.entryOf(kind);
  const runtime = runtimes.pooled(kind);
  const binary = runtimes.binaryOf(kind);
  const installed = kind.type !== "cli" || binary !== undefined;
  const targets = await runtime.describe();
  const probing = binary
    ? cache.recall(cacheKey("status", runtimes, kind, targets), {
        refresh,
        isWhole: isRecord,
        find: () => probe(runtime, binary, timeoutMs),
      })
    : Promise.resolve(described(targets, installed));
  const both = Promise.all([probing, coolingOf(runtime, targets)]);
  const [probed, cooling] = await (signal ? untilAborted(both, signal) : both);
  const isReady = installed && probed.signedIn !== false;
  return compact({
    runtime: kind.id,
    label: entry.label ?? kind.id,
    ok: isReady && !cooling.isDown,
    message: (isReady && cooling.message) || probed.message,
    installed,
    path: binary?.path,
    version: probed.version,
    verified: entry.verified,
    versionMatch: matchOf(probed.version, entry.verified),
    signedIn: probed.signedIn,
    coolingUntil: cooling.until,
    health: cooling.health,
    terms: entry.terms,
    deprecated: entry.deprecated,
    installCommand: entry.install && installCommand(entry.install),
    login: entry.login?.flow,
    apiKey: apiKeyHint(targets[0]?.provider ?? ""),
  });
}

/** What is known without asking. An HTTP runtime is not called: detection must work, and be quick, offline. */
function described(targets: readonly Target[], installed: boolean): Probed {
  const usable = targets.find(({ unavailable }) => unavailable === undefined);
  if (usable) return { signedIn: usable.fingerprint === undefined ? undefined : true };
  return { signedIn: installed ? false : undefined, message: targets[0]?.unavailable };
}

async function probe(runtime: Chain, binary: Binary, timeoutMs: number): Promise<Finding<Probed>> {
  const signal = AbortSignal.timeout(timeoutMs);
  let version: string | undefined;
  // The health check shares this probe. Asking for it apart keeps the version when only the sign-in check hangs.
  void probeVersion(binary).then((found) => {
    version = found;
  });
  try {
    const { members = [] } = await untilAborted(runtime.healthCheck({ signal }), signal);
    const best = bestOf(members);
    const mute = version === undefined ? `${binary.path} did not report a version. Check that it runs.` : undefined;
    const value = compact({ version, signedIn: best?.signedIn, message: best?.message ?? mute });
    return { value, isComplete: version !== undefined };
  } catch (error) {
    const message = signal.aborted ? `${binary.path} gave no answer in ${timeoutMs / 1000} s.` : messageOf(error);
    return { value: compact({ version, message }), isComplete: false };
  }
}

/** Of the statuses of one runtime's accounts, the one that a run would end up on. */
function bestOf(members: readonly RuntimeStatus[]): RuntimeStatus | undefined {
  const leaves = members.map((member) => bestOf(member.members ?? []) ?? member);
  return leaves.find(({ signedIn }) => signedIn) ?? leaves.find(({ ok }) => ok) ?? leaves[0];
}

interface Cooling {
  readonly health: TargetHealth[];
  readonly isDown: boolean;
  readonly until?: number | undefined;
  readonly message?: string | undefined;
}

async function coolingOf(runtime: Chain, targets: readonly Target[]): Promise<Cooling> {
  let all: TargetHealth[];
  try {
    all = await runtime.health();
  } catch (error) {
    return { health: [], isDown: false, message: `Its cooldowns could not be read: ${messageOf(error)}` };
  }
  const health = all.filter(({ state }) => state !== "healthy");
  const usable = targets.filter(({ unavailable }) => unavailable === undefined);
  const obstacles = usable.map((target) =>
    health.find(
      ({ account, scope, model }) => account === target.account && (scope !== "model" || model === target.model),
    ),
  );
  if (usable.length === 0 || obstacles.includes(undefined)) return { health, isDown: false };
  const first = obstacles.reduce((a, b) => ((b?.retryAt ?? Infinity) < (a?.retryAt ?? Infinity) ? b : a));
  return { health, isDown: true, until: first?.retryAt, message: first?.message };
}

function matchOf(version: string | undefined, verified: string | undefined): RuntimeReport["versionMatch"] {
  if (version === undefined || verified === undefined) return undefined;
  if (version === verified) return "same";
  return isVersionAtLeast(version, verified) ? "newer" : "older";
}
