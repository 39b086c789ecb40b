import type { TurnResult } from "@understudy/core";
import { countOf, type Fields, recordOf, stringOf } from "@understudy/core/internal";
import {
  BRIDGE_NAME,
  type CliDecoder,
  type CliExit,
  type CliFailure,
  type CliTurn,
  decodeFromEntry,
  type Report,
  type TurnOutcome,
} from "@understudy/runtime-cli-generic/internal";
import { loggedLimit, refusedTools, statedFailure, statusOf } from "./failures.ts";
import { SERVER_NAME } from "./plan.ts";

/** The entry's mapping, and the judging of a result: a shape that we do not know degrades, and a stated failure fails. */
export class AntigravityDecoder implements CliDecoder {
  readonly #turn: CliTurn;
  readonly #report: Report;
  readonly #mapped: Required<CliDecoder>;
  readonly #settingsProblem: string | undefined;
  #result: Fields | undefined;
  #hasSteps = false;
  #hasText = false;
  #hasUsage = false;
  #endedInSilence = false;

  constructor(turn: CliTurn, report: Report, settingsProblem: string | undefined) {
    this.#turn = turn;
    this.#report = report;
    this.#mapped = decodeFromEntry(turn, report);
    this.#settingsProblem = settingsProblem;
  }

  record(record: Fields): void {
    if (record.event === "step_update") this.#takeStep(recordOf(record.step_update));
    else if (record.event === "result") this.#takeResult(recordOf(record.result));
    // Its plain JSON format is the result alone.
    else if (record.event === undefined && record.status !== undefined) this.#takeResult(record);
    else if (record.event === "init" && this.#isAnotherConversation(record.conversation_id)) {
      this.#report.fail({ kind: "session_lost", message: "It no longer has the conversation, and began another." });
    } else this.#mapped.record(record);
  }

  text(line: string): void {
    this.#mapped.text(line);
  }

  stderr(line: string): void {
    this.#mapped.stderr(line);
  }

  /** A turn that ended without showing its steps does not tell what was done. */
  mayHaveActed(): boolean {
    const hasWorked = this.#result ? countOf(this.#result.num_turns) !== 0 : this.#endedInSilence;
    return hasWorked && !this.#hasSteps;
  }

  async end(exit: CliExit): Promise<TurnOutcome> {
    const result = this.#result ?? {};
    const stated = statedFailure(result, exit.stderr);
    if (stated) return { failure: this.#explain(stated) };
    const outcome = await this.#mapped.end(exit);
    if ("text" in outcome) {
      // The last message leaves out the narration that `response` may carry.
      const text = outcome.text.trim() ? outcome.text : (stringOf(result.response) ?? "");
      if (text.trim() || (outcome.output ?? null) !== null) return this.#accept({ ...outcome, text });
    }
    const said = joinLines(stringOf(result.error), "said" in outcome ? outcome.said : exit.stderr);
    if (refusedTools(result)) return { failure: this.#explain({ kind: "refused", message: said }) };
    const failure = loggedLimit(this.#turn.tmp) ?? ("failure" in outcome ? outcome.failure : "exit");
    if (failure !== "exit") return { failure: this.#explain(failure) };
    this.#endedInSilence = exit.code === 0 && this.#result === undefined;
    return { failure, said: joinLines(this.#settingsProblem, said) };
  }

  #isAnotherConversation(id: unknown): boolean {
    const { resume } = this.#turn;
    return resume !== undefined && typeof id === "string" && id !== resume.id;
  }

  #takeStep(step: Fields): void {
    this.#hasSteps = true;
    this.#hasText ||= step.step_type === "agent_response" && Boolean(step.text_delta);
    const named = step.tool_name === "call_mcp_tool" ? asOwnTool(step) : step;
    this.#mapped.record({ event: "step_update", step_update: { ...named, usage: this.#wholeUsage(step) } });
  }

  #takeResult(result: Fields): void {
    this.#result = result;
    // The text of a turn that failed may be its error.
    if (!this.#hasText && statusOf(result) === "SUCCESS") this.#mapped.record(textStep(result.response));
    // It covers the whole conversation, so after a resume only the steps count.
    const usage = this.#turn.resume ? undefined : this.#wholeUsage(result);
    this.#mapped.record({ event: "result", result: { ...result, usage } });
    this.#report.finished();
  }

  /** Input is a sum, so with a count missing it would come out too low, or as 0. */
  #wholeUsage({ usage }: Fields): unknown {
    const { input_tokens: input, output_tokens: output } = recordOf(usage);
    if (countOf(input) === undefined || countOf(output) === undefined) return undefined;
    this.#hasUsage = true;
    return usage;
  }

  #accept(answer: TurnResult): TurnResult {
    const { warn } = this.#turn;
    const result = this.#result;
    const refused = refusedTools(result ?? {});
    if (refused) warn("tool_denied", `Antigravity answered, but refused to run: ${refused}.`);
    for (const field of result
      ? ["status", "response"].filter((name) => typeof result[name] !== "string")
      : ["event"]) {
      warn("output_incomplete", `Antigravity sent no result ${field}, so its last message is the answer.`);
    }
    if (!this.#hasUsage) warn("output_incomplete", "Antigravity sent no complete usage, so some counts are unknown.");
    return { ...answer, output: answer.output ?? undefined };
  }

  /** Our notes come first, since a long message is cut at its end. */
  #explain(failure: CliFailure): CliFailure {
    const refused = refusedTools(this.#result ?? {});
    const refusal = refused && `It refused to run ${refused}, which ${this.#turn.access.permission} does not approve.`;
    return { ...failure, message: joinLines(refusal, this.#settingsProblem, failure.message) };
  }
}

function joinLines(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => part?.trim() || []).join("\n");
}

function textStep(text: unknown): Fields {
  return { event: "step_update", step_update: { step_type: "agent_response", text_delta: text } };
}

/** Every MCP tool is called through one tool of its own. This names the call as the other CLIs do. */
function asOwnTool(step: Fields): Fields {
  const info = recordOf(step.tool_info);
  const { ServerName: server, ToolName: tool, Arguments: input } = recordOf(info.parameters);
  if (typeof server !== "string" || typeof tool !== "string") return step;
  const isOurs = server === SERVER_NAME;
  const name = isOurs && tool.startsWith("mcp__") ? tool : `mcp__${isOurs ? BRIDGE_NAME : server}__${tool}`;
  return { ...step, tool_name: name, tool_info: { ...info, parameters: input } };
}
