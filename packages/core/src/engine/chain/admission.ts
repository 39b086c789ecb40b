import { messageOf } from "../../contract/agent-error.ts";
import type { AgentRequest } from "../../contract/request.ts";
import type { Attempt } from "../../contract/response.ts";
import type { Target } from "../../contract/runtime.ts";
import type { ChainRun } from "./chain-run.ts";
import type { Admission } from "./definition.ts";

/** The leave that every enclosing chain's `admit` gave to one attempt. */
export class Admissions {
  readonly #chain: ChainRun<unknown>;
  readonly #granted: Admission[] = [];

  constructor(chain: ChainRun<unknown>) {
    this.#chain = chain;
  }

  /** The lowest cap that any of them set. */
  get maxCostUsd(): number {
    return Math.min(...this.#granted.map(({ maxCostUsd }) => maxCostUsd ?? Infinity));
  }

  /** Throws what a hook throws. What was granted before that still needs settling. */
  async request(target: Target, request: AgentRequest<unknown>): Promise<void> {
    for (const admit of this.#chain.policy.admits ?? []) {
      const admission = await admit(target, request, this.#chain.hookContext);
      if (admission) this.#granted.push(admission);
    }
  }

  async settle(attempt: Attempt): Promise<void> {
    for (const admission of this.#granted.splice(0)) {
      try {
        await admission.settle(attempt);
      } catch (error) {
        const message = `The attempt's spend could not be recorded. ${messageOf(error)}`;
        this.#chain.run.warn({ code: "spend_not_recorded", message, runtime: attempt.runtime });
      }
    }
  }
}
