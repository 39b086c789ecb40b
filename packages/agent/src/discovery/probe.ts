import type { Chain, RuntimeStatus, Target } from "@understudy/core";
import type { CatalogEntry } from "@understudy/core/catalog";
import { compact, messageOf, untilAborted } from "@understudy/core/internal";
import { type Binary, probeVersion } from "@understudy/process/internal";
import type { Finding } from "./cache.ts";
import type { RuntimeReport } from "./definition.ts";

/** The part of a report that is cached. */
export interface Probed extends Pick<RuntimeReport, "version" | "signedIn" | "message"> {
  /** The binary is there and does not run, as when it needs a newer Node. */
  readonly isBroken?: boolean;
}

export interface Subject {
  readonly runtime: Chain;
  readonly entry: CatalogEntry;
  readonly binary: Binary;
  readonly targets: readonly Target[];
}

/** What is known without asking. An HTTP runtime is not called: detection must work, and be quick, offline. */
export function described(targets: readonly Target[], installed: boolean): Probed {
  const usable = targets.find(({ unavailable }) => unavailable === undefined);
  if (usable) return { signedIn: usable.fingerprint === undefined ? undefined : true };
  return { signedIn: installed ? false : undefined, message: targets[0]?.unavailable };
}

export async function probe({ runtime, entry, binary, targets }: Subject, timeoutMs: number): Promise<Finding<Probed>> {
  const signal = AbortSignal.timeout(timeoutMs);
  // The health check shares the version's probe. Asking apart keeps the version when only the sign-in check hangs.
  const [versionProbe, check] = await Promise.allSettled([
    untilAborted(probeVersion(binary), signal),
    untilAborted(runtime.healthCheck({ signal }), signal),
  ]);
  const version = versionProbe.status === "fulfilled" ? versionProbe.value : undefined;
  const known = described(targets, true);
  const signedOut = known.signedIn === false ? known : undefined;
  const signIn = check.status === "fulfilled" ? bestOf(check.value.members ?? []) : signedOut;
  // Only a CLI that has been verified is known to have a --version.
  const isBroken = version === undefined && !signal.aborted && entry.verified !== undefined;
  const problem =
    (isBroken && `${binary.path} did not report a version. Check that it runs.`) ||
    (signal.aborted && `${binary.path} gave no answer in ${timeoutMs / 1000} s.`) ||
    (check.status === "rejected" && messageOf(check.reason));
  const message = [signIn?.message, problem].filter(Boolean).join(" ") || undefined;
  const value = compact({ version, signedIn: signIn?.signedIn, message, isBroken: isBroken || undefined });
  return { value, isComplete: !problem };
}

/** Of the statuses of one runtime's accounts, the one that a run would end up on. */
function bestOf(members: readonly RuntimeStatus[]): RuntimeStatus | undefined {
  const leaves = members.map((member) => bestOf(member.members ?? []) ?? member);
  return leaves.find(({ signedIn }) => signedIn) ?? leaves.find(({ ok }) => ok) ?? leaves[0];
}
