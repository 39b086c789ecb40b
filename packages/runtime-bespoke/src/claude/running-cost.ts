import { randomUUID } from "node:crypto";
import { countOf, type Fields, recordOf, recordsOf } from "@understudy/core/internal";
import type { Report } from "@understudy/runtime-cli-generic/internal";

/**
 * Asks Claude Code what a turn has cost after each reply, since it knows the prices of models that we do not. Its own
 * cap is no use on a connection: that is fixed at launch, and counts every turn.
 */
export class RunningCost {
  readonly #requestId = randomUUID();
  readonly #send: (message: unknown) => void;
  readonly #report: Report;
  #beforeUsd: number | undefined;

  /** Create it before the prompt is sent. */
  constructor(send: (message: unknown) => void, report: Report) {
    this.#send = send;
    this.#report = report;
    this.#ask();
  }

  record(record: Fields): void {
    // A subagent's replies are not streamed.
    const isSubagents = record.type === "assistant" && Boolean(record.parent_tool_use_id);
    if (isSubagents || recordOf(record.event).type === "message_stop") this.#ask();
    const { request_id: id, response } = recordOf(record.response);
    if (id === this.#requestId) this.#take(recordOf(recordOf(response).session));
  }

  #ask(): void {
    const request = { subtype: "get_usage", skip_behaviors: true };
    this.#send({ type: "control_request", request_id: this.#requestId, request });
  }

  #take(session: Fields): void {
    const totalUsd = countOf(session.total_cost_usd);
    // It prices a model that it does not know as if it were Opus.
    const isGuess = recordsOf(Object.values(recordOf(session.model_usage))).some((one) => one.costBasis === "unknown");
    if (totalUsd === undefined || isGuess) return;
    this.#beforeUsd ??= totalUsd;
    if (totalUsd > this.#beforeUsd)
      this.#report.emit({ type: "usage", usage: {}, costUsd: totalUsd - this.#beforeUsd });
  }
}
