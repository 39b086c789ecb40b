import type { AgentError, AgentRequest, ErrorKind } from "@understudy/core";
import type { ScriptedReply } from "../../server/script.ts";
import { ensure } from "../check.ts";
import type { Trial } from "../trial.ts";
import { NO_PATIENCE, type Turn, takeTurn } from "../turn.ts";

const RETRY_AFTER_MS = 20_000;
/** A CLI may word a broken stream as any of these. A chain treats them alike. */
const BROKEN_STREAM: readonly ErrorKind[] = ["network", "protocol", "overloaded"];

export async function failsOnBadKey(trial: Trial): Promise<undefined> {
  // Some vendors repeat the key in this error.
  const message = `Incorrect API key provided: ${trial.apiKey}.`;
  await expectFailure(trial, { error: { kind: "auth", message } }, ["auth"]);
}

export async function failsOnRateLimit(trial: Trial): Promise<undefined> {
  const reply: ScriptedReply = { error: { kind: "rate_limited", retryAfterMs: RETRY_AFTER_MS } };
  const { retryAt } = await expectFailure(trial, reply, ["rate_limited"], NO_PATIENCE);
  // Several CLIs never show the delay, and those that do add jitter to it.
  if (retryAt === undefined) return;
  const waitMs = retryAt - (trial.server.requests[0]?.receivedAt ?? 0);
  const isNear = waitMs >= RETRY_AFTER_MS - 1000 && retryAt <= Date.now() + RETRY_AFTER_MS * 2;
  ensure(isNear, `The provider asked for a wait of 20 s, but retryAt is after ${Math.round(waitMs / 1000)} s.`);
}

export async function failsOnQuota(trial: Trial): Promise<undefined> {
  // OpenAI gives both one error type, and that is all that some CLIs pass on.
  await expectFailure(trial, { error: "quota_exhausted" }, ["quota_exhausted", "billing"]);
}

export async function failsOnServerError(trial: Trial): Promise<undefined> {
  await expectFailure(trial, { error: "server_error" }, ["overloaded"], NO_PATIENCE);
}

export async function failsOnDroppedStream(trial: Trial): Promise<undefined> {
  await expectFailure(trial, { text: "Half an ans", end: "reset" }, BROKEN_STREAM, NO_PATIENCE);
}

export async function failsOnUnfinishedStream(trial: Trial): Promise<undefined> {
  await expectFailure(trial, { text: "Half an ans", end: "eof" }, BROKEN_STREAM, NO_PATIENCE);
}

export async function failsOnEmptyAnswer(trial: Trial): Promise<undefined> {
  await expectFailure(trial, { text: "" }, BROKEN_STREAM, NO_PATIENCE);
}

export function errorOf({ response, error }: Turn, kinds: readonly ErrorKind[]): AgentError {
  const wanted = kinds.join(" or ");
  ensure(error, `It should have failed with ${wanted}, but answered ${JSON.stringify(response?.text.slice(0, 200))}.`);
  ensure(kinds.includes(error.kind), `It should have failed with ${wanted}, not ${error.kind}: ${error.message}`);
  return error;
}

async function expectFailure(
  trial: Trial,
  reply: ScriptedReply,
  kinds: readonly ErrorKind[],
  patience?: AgentRequest["patience"],
): Promise<AgentError> {
  const turn = await takeTurn(trial, [reply], { patience });
  const error = errorOf(turn, kinds);
  ensure(turn.requests.length > 0, `It failed before it reached the model endpoint: ${error.message}`);
  const streamed = turn.events.map((event) => (event.type === "text-delta" ? event.text : "")).join("");
  const foreign = streamed.split(String(reply.text ?? "")).join("");
  ensure(
    foreign.trim() === "",
    `It streamed text that the model never wrote: ${JSON.stringify(foreign.slice(0, 200))}`,
  );
  return error;
}
