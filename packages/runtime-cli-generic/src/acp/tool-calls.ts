import { resolve } from "node:path";
import type { ToolAction } from "@understudy/core";
import { compact, type Fields, isRecord, recordOf, recordsOf, stringOf } from "@understudy/core/internal";
import { actionOfKind, kindOfTool } from "../generic/tool-action.ts";
import type { TurnState } from "../generic/turn-state.ts";
import { unifiedDiff } from "../generic/unified-diff.ts";
import type { AcpQuirks, CallFacts } from "./dialect.ts";
import { currentText } from "./files.ts";

const KINDS: ReadonlyMap<unknown, ToolAction["kind"]> = new Map<string, ToolAction["kind"]>([
  ["read", "read"],
  ["search", "search"],
  ["edit", "edit"],
  ["delete", "edit"],
  ["move", "edit"],
  ["execute", "shell"],
  ["fetch", "fetch"],
]);

/** A call that has not ended, as all of its updates together describe it. */
export interface OpenCall {
  /** The agent's own. */
  readonly key: string;
  fields: Fields;
  facts: CallFacts;
  /** The id of its `tool-call` event, once there is one. */
  id?: string;
  /** `true`, or why it may not run. */
  answer?: true | string;
}

/** Turns the updates of one turn's tool calls into events. */
export class ToolCalls {
  readonly #state: TurnState;
  readonly #quirks: AcpQuirks;
  readonly #open = new Map<string, OpenCall>();

  constructor(state: TurnState, quirks: AcpQuirks) {
    this.#state = state;
    this.#quirks = quirks;
  }

  get open(): OpenCall[] {
    return [...this.#open.values()];
  }

  update(update: Fields): OpenCall {
    const call = this.merge(update);
    const { status } = call.fields;
    const hasEnded = status === "completed" || status === "failed";
    if (hasEnded || !call.facts.isForming) this.report(call);
    if (hasEnded) this.#finish(call, call.facts.output ?? outputOf(update), status === "failed");
    return call;
  }

  /** Adds what an update or a permission request says of a call. */
  merge(update: Fields): OpenCall {
    const key = String(update.toolCallId);
    const call = this.#open.get(key) ?? { key, fields: {}, facts: {} };
    this.#open.set(key, call);
    call.fields = {
      ...call.fields,
      ...Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null)),
    };
    const { name, title, rawInput, status = "pending" } = call.fields;
    const hasInput = isRecord(rawInput) ? Object.keys(rawInput).length > 0 : rawInput !== undefined;
    const usual = {
      // Later titles are for people, and a permission request may have an input of its own making.
      name: call.facts.name ?? stringOf(name) ?? stringOf(title),
      input: call.id === undefined && hasInput ? rawInput : call.facts.input,
      isForming: status === "pending" && !hasInput,
    };
    call.facts = { ...usual, ...compact(this.#quirks.identify?.(update, call.facts) ?? {}) };
    return call;
  }

  /** Emits the call's event, unless that has been done. Returns its id. */
  report(call: OpenCall): string {
    const { name = "unknown" } = call.facts;
    call.id ??= this.#state.callTool(call.key, name, this.inputOf(call), this.actionOf(call));
    return call.id;
  }

  /** For an agent that tells no input, what is known of the call. */
  inputOf(call: OpenCall): unknown {
    if (call.facts.input !== undefined) return call.facts.input;
    const { command, paths } = this.actionOf(call);
    return command === undefined && paths === undefined ? undefined : compact({ command, paths });
  }

  actionOf({ fields, facts: { name = "", input } }: OpenCall): ToolAction {
    const kind = KINDS.get(fields.kind) ?? kindOfTool(name) ?? "other";
    const { turn } = this.#state;
    const action = actionOfKind(kind, input, (path) => currentText(turn, path));
    if (kind === "shell") return compact({ kind, command: action.command ?? stringOf(fields.title) }) as ToolAction;
    if (kind === "other" || kind === "fetch") return action;
    const diffs = recordsOf(fields.content).filter(({ type }) => type === "diff");
    const told = [...recordsOf(fields.locations), ...diffs].flatMap(({ path }) => stringOf(path) ?? []);
    // One file may be named both ways, and a move names a second.
    const byFile = new Map([...told, ...(action.paths ?? [])].map((path) => [resolve(turn.cwd, path), path]));
    const paths = [...byFile.values()];
    const diff = action.diff ?? diffs.map(diffOf).join("");
    return { kind, ...(paths.length > 0 && { paths }), ...(diff && { diff }) };
  }

  /** The prompt has ended, and with it every call. */
  closeAll(): void {
    for (const call of this.open) this.#finish(call, undefined, true);
  }

  #finish(call: OpenCall, output: string | undefined, isError: boolean): void {
    this.#open.delete(call.key);
    const isDenied = typeof call.answer === "string";
    const hasFailed = isError || isDenied;
    const reported = this.#state.finishTool(call.key, isDenied ? String(call.answer) : output, hasFailed);
    if (reported && !hasFailed && this.#quirks.plansByTool) this.#state.takePlan(reported);
  }
}

function diffOf({ path, oldText, newText }: Fields): string {
  return unifiedDiff(stringOf(path) ?? "", stringOf(oldText) || undefined, stringOf(newText) ?? "");
}

function outputOf({ content, rawOutput }: Fields): string | undefined {
  const texts = recordsOf(content).flatMap((item) => stringOf(recordOf(item.content).text) ?? []);
  if (texts.length > 0) return texts.join("\n");
  const { output, content: text, message } = recordOf(rawOutput);
  return stringOf(rawOutput) ?? stringOf(output) ?? stringOf(text) ?? stringOf(message);
}
