import type { PlanStep, Usage } from "@understudy/core";
import type { OutputMapping } from "@understudy/core/catalog";
import { usageSince } from "@understudy/core/internal";
import type { CliFailure, CliTurn, Report } from "../flow/driver.ts";
import { AnswerText } from "./answer-text.ts";
import { planOfCall } from "./plan-steps.ts";
import { toolAction } from "./tool-action.ts";

/** What the output rules have learnt about one turn. */
export class TurnState {
  readonly turn: CliTurn;
  readonly report: Report;
  readonly text: AnswerText;
  readonly #mapping: OutputMapping;
  /** By the CLI's own id: the id that each running call was reported under, and the plan that it sets if it succeeds. */
  readonly #runningTools = new Map<string, { readonly id: string; readonly steps: PlanStep[] | undefined }>();
  readonly #usedIds = new Set<string>();
  answer: string | undefined;
  output: unknown;
  sessionId: string | undefined;
  model: string | undefined;
  /** As the CLI counts it: for some, over the whole session. */
  usage: Usage = {};
  /** Stands until the model answers again. */
  error: CliFailure | undefined;
  hadError = false;
  /** The latest usage that the CLI gave was all zeros. */
  isUnbilled = false;
  /** Kept apart, because nothing orders stderr against stdout. */
  stderrError: CliFailure | undefined;
  hasEnded = false;
  /** The model's latest reply stopped short. */
  isCutOff = false;
  /** The model has begun a reply whose tool calls are not all told yet. */
  isMidStep = false;
  /** Since the step began. */
  hasToldFailure = false;

  constructor(turn: CliTurn, report: Report, mapping: OutputMapping) {
    this.turn = turn;
    this.report = report;
    this.#mapping = mapping;
    const { errorNotice } = mapping;
    this.text = new AnswerText(report.emit, errorNotice === undefined ? undefined : new RegExp(errorNotice, "i"));
  }

  /** The turn is going on, whatever was said before. */
  progress(): void {
    this.error = undefined;
    this.hasEnded = false;
  }

  beginStep(isSaidOnce: boolean): void {
    const brokeOff = isSaidOnce && this.isMidStep && !this.hasToldFailure;
    this.isMidStep = true;
    this.hasEnded = false;
    this.hasToldFailure = false;
    this.report.responding();
    if (brokeOff) this.report.retrying({ kind: "network", message: "The reply broke off.", silentRecovery: true });
  }

  end(of: "step" | "turn"): void {
    this.text.finish();
    this.hasEnded = true;
    this.isMidStep = false;
    if (of === "turn") this.report.finished();
  }

  get hasCalledTools(): boolean {
    return this.#usedIds.size > 0;
  }

  /** The first rule to report a call wins. */
  callTool(own: string | undefined, name: string, input: unknown): void {
    if (own !== undefined && this.#runningTools.has(own)) return;
    // Some providers number their calls afresh in every reply.
    const id = own === undefined || this.#usedIds.has(own) ? `${own ?? "call"}#${this.#usedIds.size}` : own;
    this.#usedIds.add(id);
    this.#runningTools.set(own ?? id, { id, steps: planOfCall(name, input) });
    this.progress();
    this.text.next();
    const readOnly = this.#mapping.readOnlyTools?.includes(name);
    this.report.emit({ type: "tool-call", id, name, input, readOnly, action: toolAction(name, input) });
  }

  finishTool(own: string, output: string | undefined, isError: boolean): void {
    const { id, steps } = this.#runningTools.get(own) ?? {};
    this.#runningTools.delete(own);
    if (id !== undefined) this.report.emit({ type: "tool-result", id, output, isError });
    if (steps && !isError) this.report.emit({ type: "plan", steps });
  }

  setUsage(usage: Usage): void {
    this.usage = usage;
    const earlier = this.#mapping.cumulativeUsage ? this.turn.resume?.totals?.usage : undefined;
    const model = this.model ?? this.turn.model;
    this.report.emit({ type: "usage", usage: earlier ? usageSince(usage, earlier) : usage, model });
  }
}
