import {
  AgentError,
  type AgentErrorOptions,
  type AgentRuntime,
  defineRuntime,
  type ErrorKind,
  type PlanStep,
  type ProbeOptions,
  type RuntimeDefinition,
  type TargetDescription,
  type ToolAction,
  type TurnEvent,
  type TurnRequest,
  type TurnResult,
  type Usage,
} from "@understudy/core";
import { callTool, credentialFor, sleep } from "@understudy/core/internal";
import { checkScript, listOf, stepOf } from "../script-step.ts";

/**
 * A call that names one of the request's `tools` really runs it. Any other is only reported, with `output`, after
 * `approve` has allowed it unless it is `readOnly`.
 */
export interface ScriptedToolCall {
  readonly name: string;
  readonly input?: unknown;
  readonly output?: string;
  readonly isError?: boolean;
  readonly readOnly?: boolean;
  /** What it does, for its event and for `approve`. Default there: `other`. */
  readonly action?: ToolAction;
  /** It never runs and gets no result. */
  readonly unfinished?: boolean;
}

/** One attempt. Its parts happen in the order in which they are listed here. */
export interface ScriptedTurn {
  readonly delayMs?: number;
  readonly reasoning?: string;
  readonly plan?: readonly PlanStep[];
  readonly toolCalls?: readonly ScriptedToolCall[];
  /** The answer, or the chunks to stream it in. */
  readonly text?: string | readonly string[];
  /** The wait between chunks. */
  readonly dripMs?: number;
  readonly usage?: Usage;
  readonly costUsd?: number;
  /** Goes silent until the run is cancelled or times out. */
  readonly stall?: boolean;
  /** Fails the attempt. */
  readonly error?: ErrorKind | (Omit<AgentErrorOptions, "message"> & { readonly message?: string });
  /** The vendor's session id, which comes back in the next request's `resume`. */
  readonly sessionId?: string;
}

/** A turn for each attempt in order, the last one repeating; or a function of the request. A string is text. */
export type RuntimeScript =
  | readonly (string | ScriptedTurn)[]
  | ((request: TurnRequest, index: number) => string | ScriptedTurn | Promise<string | ScriptedTurn>);

/** How the runtime describes itself. With a `provider`, it takes that entry of a request's `credentials`. */
export interface ScriptedRuntimeOptions
  extends TargetDescription,
    Pick<RuntimeDefinition, "model" | "effort" | "permission" | "prices"> {
  /** Default `scripted`. Give each member of a chain its own, since health is kept by it. */
  readonly id?: string;
  /** The size of its model's context, to which a handoff is fitted. */
  readonly contextTokens?: number;
}

export interface ScriptedRuntime extends AgentRuntime {
  /** What each attempt was asked, oldest first. */
  readonly requests: readonly TurnRequest[];
}

/** A runtime that answers from `script` with no process and no network, for testing chains and the code around them. */
export function scriptedRuntime(script: RuntimeScript, options: ScriptedRuntimeOptions = {}): ScriptedRuntime {
  checkScript(script);
  const { id = "scripted", model, effort, permission, prices, contextTokens, ...stated } = options;
  const target = { ...stated, supports: { approvals: true, ...stated.supports } };
  const requests: TurnRequest[] = [];
  const runtime = defineRuntime({
    id,
    model,
    effort,
    permission,
    prices,
    contextTokens: () => contextTokens,
    describe({ credentials }: ProbeOptions): TargetDescription {
      if (!credentials || !target.provider) return target;
      const credential = credentialFor(credentials, target.provider);
      const missing = credential ? undefined : `The request's credentials have none for ${target.provider}.`;
      return { ...target, credential, unavailable: target.unavailable ?? missing };
    },
    async *run(request: TurnRequest): AsyncGenerator<TurnEvent, TurnResult, undefined> {
      const turn = await stepOf<TurnRequest, ScriptedTurn>(script, request, requests.push(request) - 1);
      return yield* playTurn(id, turn, request);
    },
  });
  return Object.assign(runtime, { requests });
}

async function* playTurn(
  id: string,
  turn: ScriptedTurn,
  request: TurnRequest,
): AsyncGenerator<TurnEvent, TurnResult, undefined> {
  const { signal } = request;
  if (turn.delayMs) await sleep(turn.delayMs, signal);
  if (turn.reasoning) yield { type: "reasoning-delta", text: turn.reasoning };
  if (turn.plan) yield { type: "plan", steps: turn.plan };
  for (const [index, call] of listOf(turn.toolCalls).entries()) {
    const { name, input = {}, readOnly, action, unfinished } = call;
    const callId = `call-${index + 1}`;
    yield { type: "tool-call", id: callId, name, input, readOnly, action };
    if (!unfinished) yield { type: "tool-result", id: callId, ...(await resultOf(callId, call, request)) };
  }
  const chunks = listOf(turn.text);
  for (const [index, text] of chunks.entries()) {
    if (turn.dripMs && index > 0) await sleep(turn.dripMs, signal);
    yield { type: "text-delta", text };
  }
  if (turn.usage || turn.costUsd !== undefined) yield { type: "usage", usage: turn.usage ?? {}, costUsd: turn.costUsd };
  if (turn.stall) await sleep(Number.POSITIVE_INFINITY, signal);
  if (turn.error) {
    const error = typeof turn.error === "string" ? { kind: turn.error } : turn.error;
    throw new AgentError({ message: `${id} was scripted to fail with ${error.kind}.`, ...error });
  }
  return { text: chunks.join(""), sessionId: turn.sessionId };
}

async function resultOf(
  id: string,
  { name, input = {}, readOnly, action = { kind: "other" }, output, isError }: ScriptedToolCall,
  { tools = {}, approve, signal }: TurnRequest,
): Promise<Pick<ScriptedToolCall, "output" | "isError">> {
  if (Object.hasOwn(tools, name)) return callTool(tools, name, input, signal);
  const leave = readOnly || !approve || (await approve({ id, name, input, action }));
  return leave === true ? { output, isError } : { output: leave, isError: true };
}
