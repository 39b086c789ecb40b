import type { TurnEvent, Usage } from "@understudy/core";
import { addUsage, hasUsage } from "@understudy/core/internal";
import type { Reply } from "./reply.ts";

/** The running total of a turn's replies. */
export class TurnSpend {
  readonly #askedModel: string | undefined;
  #usage: Usage = {};
  /** Known only while the API has named a cost for every reply. */
  #costUsd: number | undefined = 0;

  constructor(askedModel: string | undefined) {
    this.#askedModel = askedModel;
  }

  add({ usage, costUsd, model = this.#askedModel }: Reply): TurnEvent {
    if (hasUsage(usage)) {
      this.#usage = addUsage(this.#usage, usage);
      this.#costUsd = this.#costUsd === undefined || costUsd === undefined ? undefined : this.#costUsd + costUsd;
    }
    return { type: "usage", usage: this.#usage, costUsd: hasUsage(this.#usage) ? this.#costUsd : undefined, model };
  }
}
