import { countOf, type Fields, recordOf, recordsOf, stringOf } from "@understudy/core/internal";
import type { CliDecoder, CliExit, CliTurn, Report, TurnOutcome } from "@understudy/runtime-cli-generic/internal";
import { contentText } from "../content-text.ts";
import { lastApiError } from "./error-log.ts";
import { failureOf, retryNoticeOf } from "./failures.ts";
import { MessageStream } from "./message-stream.ts";
import { resultSpend } from "./spend.ts";

const READ_ONLY_TOOLS = new Set(["Read", "Glob", "Grep", "WebFetch", "WebSearch", "ToolSearch", "TodoWrite"]);
/** How `--json-schema` is delivered. It is the answer, not a tool call. */
const OUTPUT_TOOL = "StructuredOutput";

/** Reads Claude Code's `stream-json` output. */
export class ClaudeDecoder implements CliDecoder {
  readonly #report: Report;
  readonly #messages: MessageStream;
  readonly #runFolder: string;
  readonly #earlierCostUsd: number;
  readonly #openCalls = new Set<string>();
  #result: Fields | undefined;
  #apiError: Fields | undefined;
  #limit: Fields = {};

  constructor(turn: Pick<CliTurn, "resume" | "tmp">, report: Report) {
    this.#report = report;
    this.#messages = new MessageStream(report);
    this.#runFolder = turn.tmp;
    this.#earlierCostUsd = turn.resume?.totals?.costUsd ?? 0;
  }

  record(record: Fields): void {
    // A subagent's tool calls are side effects of the run, but its text and its failures are not the run's.
    const isSubagent = Boolean(record.parent_tool_use_id);
    switch (record.type) {
      case "stream_event":
        if (!isSubagent) this.#messages.event(record);
        break;
      case "assistant":
        this.#assistant(record, isSubagent);
        break;
      case "user":
        for (const block of recordsOf(recordOf(record.message).content)) this.#toolResult(block);
        break;
      case "system":
        this.#system(record);
        break;
      case "rate_limit_event": {
        const limit = recordOf(record.rate_limit_info);
        if (limit.status === "rejected") this.#limit = limit;
        break;
      }
      case "result":
        this.#finish(record);
        break;
    }
  }

  end(exit: CliExit): TurnOutcome {
    const result = this.#result;
    // An API failure ends with the subtype "success", and sometimes with exit code 0.
    if (this.#apiError || (result && (result.is_error === true || result.subtype !== "success"))) {
      return { failure: failureOf({ result: result ?? {}, apiError: this.#apiError ?? {}, limit: this.#limit }) };
    }
    if (!result || exit.code !== 0) return { failure: "exit" };

    const output = result.structured_output;
    const last = stringOf(result.result) ?? "";
    const { answer, model } = this.#messages;
    const totalCostUsd = countOf(result.total_cost_usd);
    return {
      text: output === undefined && answer.trimEnd().endsWith(last.trimEnd()) ? answer : last,
      output,
      model,
      sessionId: stringOf(result.session_id),
      sessionTotals: totalCostUsd === undefined ? undefined : { usage: {}, costUsd: totalCostUsd },
    };
  }

  #assistant(record: Fields, isSubagent: boolean): void {
    const message = recordOf(record.message);
    if (record.is_api_error_message === true || message.model === "<synthetic>") {
      if (!isSubagent && (record.is_api_error_message || record.error)) this.#apiError = record;
      return;
    }
    if (!isSubagent) this.#apiError = undefined;
    for (const block of recordsOf(message.content)) {
      if (!isSubagent) this.#messages.block(message, block);
      const [id, name] = [stringOf(block.id), stringOf(block.name)];
      if (block.type !== "tool_use" || !id || !name || name === OUTPUT_TOOL) continue;
      this.#openCalls.add(id);
      this.#report.emit({
        type: "tool-call",
        id,
        name,
        input: block.input,
        readOnly: READ_ONLY_TOOLS.has(name) || undefined,
      });
    }
  }

  #toolResult(block: Fields): void {
    const id = stringOf(block.tool_use_id);
    if (id === undefined || !this.#openCalls.delete(id)) return;
    this.#report.emit({
      type: "tool-result",
      id,
      output: contentText(block.content),
      isError: block.is_error === true,
    });
  }

  #system(record: Fields): void {
    if (record.subtype === "api_retry") this.#report.retrying(retryNoticeOf(record, lastApiError(this.#runFolder)));
    if (record.subtype === "model_fallback") {
      this.#warn("model_substituted", stringOf(record.content) ?? "Claude Code moved to another model.");
    }
    if (record.subtype !== "init") return;
    // Left alone it carries on without the server, and answers as if those tools had never been offered.
    const broken = recordsOf(record.mcp_servers).filter(({ status }) => status === "failed" || status === "needs-auth");
    if (broken.length === 0) return;
    const names = broken.map(({ name, status }) => `"${stringOf(name)}" (${stringOf(status)})`).join(", ");
    const message = `Could not start the MCP server ${names}. Check its command or URL, and its credentials.`;
    this.#report.fail({ kind: "unavailable", scope: "request", message });
  }

  #finish(result: Fields): void {
    this.#result = result;
    const spend = resultSpend(result, this.#earlierCostUsd);
    if (spend) this.#report.emit({ type: "usage", ...spend, model: this.#messages.model });
    const denied = new Set(recordsOf(result.permission_denials).map((denial) => stringOf(denial.tool_name)));
    if (denied.size > 0) {
      this.#warn("tool_denied", `Claude Code refused calls of ${[...denied].join(", ")} at this permission level.`);
    }
    this.#report.finished();
  }

  #warn(code: string, message: string): void {
    this.#report.emit({ type: "warning", code, message });
  }
}
