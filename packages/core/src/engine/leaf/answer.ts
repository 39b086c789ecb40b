import { AgentError } from "../../contract/agent-error.ts";
import { compact, extended } from "../../contract/json.ts";
import { redactSecrets, redactValue } from "../../contract/redact.ts";
import type { Schema } from "../../contract/schema.ts";
import type { Message, Session } from "../../contract/session.ts";
import { taskOf } from "../run/run-context.ts";
import type { ActiveRun, Answer } from "../run/start-run.ts";
import { jsonSchemaOf } from "../schema/json-schema.ts";
import { SAFE_ID } from "../session/read-session.ts";
import { boundedTranscript } from "../session/transcript.ts";
import { bindVendorSession, isBoundTo } from "../session/vendor-session.ts";
import type { Resume, RuntimeDefinition, TurnRequest, TurnResult } from "./definition.ts";
import { appliedEffort, appliedPatience, appliedPermission } from "./settings.ts";
import { outputInstruction, readOutput, repairPrompt } from "./structured-output.ts";
import type { DescribedLeaf } from "./target.ts";
import type { TurnSupervisor } from "./turn-supervisor.ts";

/** Everything that one attempt on a leaf works with. */
export interface LeafAttempt<T> {
  readonly definition: RuntimeDefinition;
  readonly run: ActiveRun<T>;
  readonly leaf: DescribedLeaf;
  readonly secrets: readonly string[];
  readonly supervisor: TurnSupervisor;
  warn(code: string, message: string): void;
}

/** Takes the turn, and a second one if the output needs repair. */
export async function answer<T>(attempt: LeafAttempt<T>): Promise<Answer<T>> {
  const { definition, run, supervisor } = attempt;
  const request = await turnRequest(attempt);
  const first = await takeTurn(attempt, request);
  const { result, output } = run.request.output
    ? await withOutput(attempt, run.request.output, request, first)
    : { result: first, output: undefined as T };
  return {
    text: result.text,
    output,
    runtime: definition.id,
    model: supervisor.meter.model,
    account: run.context.account,
    effort: result.effort === null ? undefined : (result.effort ?? request.effort),
    session: await nextSession(attempt, request.history, result),
  };
}

async function turnRequest<T>(attempt: LeafAttempt<T>): Promise<TurnRequest> {
  const { definition, run, leaf, supervisor, warn } = attempt;
  const { session, output, timeoutMs: _run, idleTimeoutMs: _idle, approve: _approve, ...passed } = run.request;
  const model = passed.model ?? definition.model;
  const schema = output && jsonSchemaOf(output);
  const isNative = schema !== undefined && definition.nativeOutput?.(schema, model) === true;
  return extended(passed, {
    prompt: schema && !isNative ? passed.prompt + outputInstruction(schema) : passed.prompt,
    history: [...(session?.transcript ?? []), ...(passed.history ?? [])].map(({ role, text }) => ({ role, text })),
    model,
    effort: appliedEffort(definition, run.request, model, warn),
    permission: appliedPermission(definition, run.request, leaf.target, warn),
    tools: supervisor.watched.tools,
    signal: supervisor.signal,
    outputSchema: isNative ? schema : undefined,
    resume: session?.vendor && (await resumeOf(attempt)),
    deadline: run.context.deadline,
    patience: (defaults) => appliedPatience(run.request, run.context, defaults),
  });
}

async function resumeOf<T>({ run: { request }, leaf, warn }: LeafAttempt<T>): Promise<Resume | undefined> {
  const vendor = request.session?.vendor;
  if (vendor && (await isBoundTo(vendor, await leaf.fingerprinted(), request))) {
    return { id: vendor.id, totals: vendor.totals, unseen: request.history ?? [] };
  }
  const reason = "The vendor's session belongs to another runtime, account, tenant or folder";
  warn("session_not_resumed", `${reason}, so ${leaf.target.runtime} continues from the transcript.`);
  return undefined;
}

async function takeTurn<T>(attempt: LeafAttempt<T>, request: TurnRequest): Promise<TurnResult> {
  const { definition, supervisor, secrets } = attempt;
  const result = await supervisor.runTurn(request);
  const output = result.output === undefined ? undefined : redactValue(result.output, secrets);
  const text = redactSecrets(result.text ?? "", secrets);
  if (text.trim()) return extended(result, { text, output });
  if (output !== undefined) return { ...result, text: JSON.stringify(output), output };
  // One empty reply says nothing about the next caller's prompt, so it cools nobody.
  const message = `${definition.id} ended its turn without an answer. Try again, or use another model.`;
  throw new AgentError({ kind: "protocol", scope: "request", message });
}

async function withOutput<T>(
  attempt: LeafAttempt<T>,
  schema: Schema<T>,
  request: TurnRequest,
  first: TurnResult,
): Promise<{ result: TurnResult; output: T }> {
  const { definition, supervisor, leaf, run, warn } = attempt;
  const checked = await readOutput(schema, first);
  if (checked.ok) return { result: first, output: checked.value };

  warn("output_repaired", `${definition.id} was asked once more for valid output: ${checked.problem}`);
  supervisor.relay.discard();
  supervisor.meter.startRepair();
  const { maxCostUsd } = run.request;
  const result = await takeTurn(attempt, {
    ...request,
    prompt: repairPrompt(checked.problem) + outputInstruction(jsonSchemaOf(schema)),
    history: [...request.history, ...exchange(request.prompt, first)],
    resume: first.sessionId ? { id: first.sessionId, totals: first.sessionTotals, unseen: [] } : undefined,
    maxCostUsd: maxCostUsd && maxCostUsd - (supervisor.meter.total.costUsd ?? 0),
    // The work is done, and a repair must not be able to do it again.
    permission: leaf.target.supports.permissions?.includes("read-only") === false ? request.permission : "read-only",
    ...{ tools: undefined, mcpServers: undefined, images: undefined },
  });
  const repaired = await readOutput(schema, result);
  if (repaired.ok) return { result, output: repaired.value };
  const message = `${definition.id} gave output that does not match the schema, twice: ${repaired.problem}. Simplify the schema or use a stronger model.`;
  throw new AgentError({ kind: "invalid_output", message, partialText: result.text });
}

function exchange(prompt: string, { text }: TurnResult): Message[] {
  return [
    { role: "user", text: prompt },
    { role: "assistant", text },
  ];
}

async function nextSession<T>(
  attempt: LeafAttempt<T>,
  history: readonly Message[],
  result: TurnResult,
): Promise<Session> {
  const { run, leaf, secrets } = attempt;
  const { sessionId: id, sessionTotals: totals } = result;
  const isResumable = id !== undefined && SAFE_ID.test(id);
  return compact({
    version: 1,
    id: run.context.progress.sessionId,
    transcript: boundedTranscript([...history, ...exchange(taskOf(run.request, run.context), result)], secrets),
    vendor: isResumable ? await bindVendorSession({ id, totals }, await leaf.fingerprinted(), run.request) : undefined,
  });
}
