import type { AgentEvent } from "../../contract/events.ts";
import { compact } from "../../contract/json.ts";
import type { Attempt, Warning } from "../../contract/response.ts";
import type { ToolCall } from "../../contract/tool.ts";
import { addUsage, hasUsage, type Spend, type Usage } from "../../contract/usage.ts";

/** Folds a run's events into the lists and sums of its response, so that the two cannot disagree. */
export class RunTally {
  readonly attempts: Attempt[] = [];
  readonly warnings: Warning[] = [];
  readonly toolCalls: ToolCall[] = [];
  /** The sum of the costs that are known. */
  knownCostUsd: number | undefined;
  #usage: Usage = {};
  #hasUnknownCost = false;
  #firstCallOfAttempt = 0;
  readonly #openCalls = new Map<string, number>();

  add(event: AgentEvent): void {
    switch (event.type) {
      case "attempt-start":
        this.#firstCallOfAttempt = this.toolCalls.length;
        this.#openCalls.clear();
        break;
      case "attempt-end":
      case "attempt-skip":
        this.#addAttempt(event.attempt);
        break;
      case "tool-call": {
        const { id, name, input, readOnly } = event;
        this.#openCalls.set(id, this.toolCalls.length);
        this.toolCalls.push({ id, name, input, readOnly, status: "unfinished" });
        break;
      }
      case "tool-result": {
        const index = this.#openCalls.get(event.id) ?? -1;
        const call = this.toolCalls[index];
        if (call)
          this.toolCalls[index] = { ...call, status: event.isError ? "failed" : "completed", output: event.output };
        break;
      }
      case "warning":
        this.warnings.push(compact({ code: event.code, message: event.message, runtime: event.runtime }));
        break;
    }
  }

  get spend(): Spend {
    return compact({ usage: this.#usage, costUsd: this.#hasUnknownCost ? undefined : this.knownCostUsd });
  }

  get callsOfLastAttempt(): ToolCall[] {
    return this.toolCalls.slice(this.#firstCallOfAttempt);
  }

  get hasSideEffects(): boolean {
    return this.toolCalls.some((call) => !call.readOnly) || this.attempts.some(({ error }) => error?.sideEffects);
  }

  #addAttempt(attempt: Attempt): void {
    this.attempts.push(attempt);
    this.#usage = addUsage(this.#usage, attempt.usage);
    if (attempt.costUsd !== undefined) this.knownCostUsd = (this.knownCostUsd ?? 0) + attempt.costUsd;
    // An attempt that was turned away with no usage, as by a 429, does not make the total unknown.
    else if (attempt.outcome === "succeeded" || hasUsage(attempt.usage)) this.#hasUnknownCost = true;
  }
}
