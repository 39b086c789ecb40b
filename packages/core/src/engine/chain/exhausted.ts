import { AgentError } from "../../contract/agent-error.ts";
import type { Attempt } from "../../contract/attempt.ts";
import { truncate } from "../../contract/text/truncate.ts";

const MAX_LISTED = 8;
const MAX_REASON_LENGTH = 400;

export function earliestRetryAt(attempts: readonly Attempt[]): number | undefined {
  const earliest = attempts.reduce((soonest, { error }) => Math.min(soonest, error?.retryAt ?? Infinity), Infinity);
  return Number.isFinite(earliest) ? earliest : undefined;
}

/** `attempts` are those of the last pass over the members. */
export function exhaustedError(chain: string, attempts: readonly Attempt[], cause: AgentError | undefined): AgentError {
  if (attempts.length === 0) {
    return new AgentError({ kind: "unavailable", runtime: chain, message: `${chain} has no member for this request.` });
  }
  const retryAt = earliestRetryAt(attempts);
  const lines = attempts.slice(0, MAX_LISTED).map(({ runtime, account, outcome, error }) => {
    const who = account ? `${runtime} (${account})` : runtime;
    return `- ${who} ${outcome}, ${error?.kind}: ${truncate(error?.message ?? "", MAX_REASON_LENGTH)}`;
  });
  if (attempts.length > MAX_LISTED) lines.push(`- and ${attempts.length - MAX_LISTED} more: see attempts`);
  const next = retryAt ? `Try again after ${new Date(retryAt).toISOString()}.` : "Fix one of these and try again.";
  const message = [`No member of ${chain} could answer. ${next}`, ...lines].join("\n");
  return new AgentError({ kind: "exhausted", runtime: chain, message, retryAt, cause });
}
