import { classifyProviderFailure, countOf, type Fields, recordsOf, stringOf } from "@understudy/core/internal";
import { underTerminal } from "@understudy/process/internal";
import {
  type CliDecoder,
  type CliExit,
  type CliFailure,
  type CliTurn,
  decodeFromEntry,
  planSteps,
  type Report,
  type TurnOutcome,
} from "@understudy/runtime-cli-generic/internal";
import { busiestModel } from "../model-usage.ts";
import { RetriedText } from "../retried-text.ts";
import { unwrapped } from "./failures.ts";
import { PlanFilter } from "./plan-filter.ts";
import { keptMessages } from "./session-file.ts";

/** Under a terminal it may wait for a key that nobody will press. */
const TERMINAL_START_MS = 90_000;

/** The entry's mapping, and the failures that Grok 1.0.41 reports with exit code 0. */
export class GrokDecoder implements CliDecoder {
  readonly #turn: CliTurn;
  readonly #text: RetriedText;
  readonly #mapped: Required<CliDecoder>;
  readonly #startTimer: NodeJS.Timeout | undefined;
  readonly #plans = new PlanFilter();
  #end: Fields = {};
  #lastTool: string | undefined;
  #hasRecords = false;

  constructor(turn: CliTurn, report: Report) {
    this.#turn = turn;
    this.#text = new RetriedText(report);
    const { emit, ...rest } = this.#text.report;
    // Its plan tool also takes changes to the list, so only its own `plan` record has all of it.
    this.#mapped = decodeFromEntry(turn, { ...rest, emit: (event) => event.type === "plan" || emit(event) });
    if (!turn.rerun) return;
    turn.warn(
      "terminal_retry",
      "Grok ended without an answer and changed nothing, so it was started under a terminal.",
    );
    const message = "It gave no answer, and under a terminal it printed nothing for 90 s.";
    this.#startTimer = setTimeout(() => report.fail({ kind: "timeout", message }), TERMINAL_START_MS);
    turn.defer(() => clearTimeout(this.#startTimer));
  }

  record(record: Fields): void {
    if (!this.#hasRecords) clearTimeout(this.#startTimer);
    this.#hasRecords = true;
    if (!this.#plans.passes(record.type, record)) return;
    if (record.type === "end") this.#end = record;
    else if (record.type === "plan") this.#text.report.emit({ type: "plan", steps: planSteps(record.entries) });
    else if (record.type === "tool_call") this.#lastTool = stringOf(record.toolName) ?? "a tool";
    this.#mapped.record(record);
  }

  text(line: string): void {
    this.#mapped.text(line);
  }

  stderr(line: string): void {
    this.#mapped.stderr(line);
  }

  /** With nothing on stdout, only the session's file can tell. */
  mayHaveActed(): boolean {
    return !this.#hasRecords && keptMessages(this.#turn).some((message) => recordsOf(message.tool_calls).length > 0);
  }

  async end(exit: CliExit): Promise<TurnOutcome> {
    const outcome = await this.#mapped.end(exit);
    if ("failure" in outcome && outcome.failure !== "exit") return { failure: unwrapped(outcome.failure) };
    const { stopReason = "end_turn", total_cost_usd: cost, modelUsage } = this.#end;
    if (stopReason !== "end_turn") return { failure: this.#stoppedEarly(stopReason) };
    const isEmpty = "text" in outcome ? !outcome.text.trim() : !this.#hasRecords;
    if (isEmpty && exit.code === 0 && this.#canRerun(exit)) return { rerun: true };
    if (!("text" in outcome)) return outcome;
    const result = { ...outcome, costUsd: countOf(cost), model: busiestModel(modelUsage, "outputTokens") };
    return this.#text.mend(result, stringOf(keptMessages(this.#turn).at(-1)?.content));
  }

  #canRerun({ stderr }: CliExit): boolean {
    const isExplained = classifyProviderFailure({ message: stderr }).recognized;
    const hasActed = this.#lastTool !== undefined || this.mayHaveActed();
    return !this.#turn.rerun && !isExplained && !hasActed && underTerminal({ file: "", args: [] }) !== undefined;
  }

  #stoppedEarly(reason: unknown): CliFailure {
    const refused =
      reason === "cancelled" && this.#lastTool
        ? ` Its last call was of ${this.#lastTool}, which may need an approval that ${this.#turn.access.permission} does not give.`
        : "";
    const message = `It stopped before its answer was complete (${JSON.stringify(reason)}).${refused}`;
    return { kind: "protocol", scope: "request", message };
  }
}
