import { compact } from "../../contract/json.ts";
import {
  addUsage,
  costOf,
  hasUsage,
  type Price,
  type Prices,
  type Rates,
  type Spend,
  type Usage,
  usageSince,
} from "../../contract/usage.ts";
import type { RuntimeDefinition } from "./definition.ts";
import { UncountedWork } from "./uncounted-work.ts";

/** One attempt's usage and cost, over its turn and a repair turn. */
export class SpendMeter {
  readonly uncounted: UncountedWork = new UncountedWork();
  readonly #definition: RuntimeDefinition;
  readonly #overrides: Prices;
  #earlierTurns: Spend | undefined;
  #turn: Spend = { usage: {} };
  #model: string | undefined;
  /** Looked up once some usage has no price. */
  #highest: { readonly model: string | undefined; readonly rates: Rates | undefined } | undefined;

  constructor(definition: RuntimeDefinition, chainPrices: Prices | undefined, model: string | undefined) {
    this.#definition = definition;
    this.#overrides = { ...chainPrices, ...definition.prices };
    this.#model = model;
  }

  /** The model that really answered, once the runtime has said so. */
  get model(): string | undefined {
    return this.#model;
  }

  get total(): Spend {
    const earlier = this.#earlierTurns;
    const { usage, costUsd } = this.#turn;
    if (!earlier) return this.#turn;
    if (!hasUsage(usage) && costUsd === undefined) return earlier;
    const isKnown = earlier.costUsd !== undefined && costUsd !== undefined;
    return compact({ usage: addUsage(earlier.usage, usage), costUsd: isKnown ? earlier.costUsd + costUsd : undefined });
  }

  /** The usage at the highest price in the model's family, while its real cost is unknown. */
  get assumedCostUsd(): number | undefined {
    const rates = this.#highest?.rates;
    if (!rates) return undefined;
    const { usage, costUsd } = this.total;
    if (costUsd !== undefined || !hasUsage(usage)) return undefined;
    return costOf({ inputTokens: 0, outputTokens: 0, ...usage }, rates);
  }

  /** What counts against a cap. */
  get countedUsd(): number | undefined {
    return this.total.costUsd ?? this.assumedCostUsd;
  }

  startRepair(): void {
    this.#earlierTurns = this.total;
    this.#turn = { usage: {} };
  }

  /** Starts again from nothing, for the attempt on the next account. */
  reset(): void {
    this.#earlierTurns = undefined;
    this.#turn = { usage: {} };
  }

  /** Adds one reply at its own model's price, or at the attempt's model's where that is unknown. */
  async addReply(reply: { usage: Usage; costUsd?: number; model?: string }): Promise<void> {
    const model = this.#model ?? reply.model;
    // A reply that was cut off may lack a count, and must not make the whole cost unknown.
    await this.update({ ...reply, usage: { inputTokens: 0, outputTokens: 0, ...compact(reply.usage) } });
    if (this.#turn.costUsd === undefined) await this.update({ model });
    this.#model = model;
    this.startRepair();
  }

  /** Takes the turn's running totals. What is left out stays as it was. */
  async update(report: { usage?: Usage; costUsd?: number; model?: string }): Promise<void> {
    const asked = this.#model;
    this.#model = report.model ?? asked;
    const usage = report.usage && hasUsage(report.usage) ? compact(report.usage) : this.#turn.usage;
    const override = this.#override(this.#model) ?? this.#override(asked);
    const costUsd =
      this.#priced(usage, override) ??
      report.costUsd ??
      (hasUsage(usage) && this.#hasGrown(usage) ? this.#priced(usage, await this.#listPrice()) : undefined) ??
      this.#turn.costUsd;
    if (costUsd === undefined && hasUsage(usage)) await this.#highestRates(this.#model);
    this.uncounted.seeReport(usageSince(usage, this.#turn.usage), (costUsd ?? 0) > (this.#turn.costUsd ?? 0));
    this.#turn = compact({ usage, costUsd });
  }

  /** The cost of `usage` that was only estimated. `defaultModel` stands in when nobody has named the model. */
  async costOfEstimate(usage: Usage, defaultModel: string | undefined): Promise<number | undefined> {
    const model = this.#model ?? defaultModel;
    const price =
      this.#override(model) ??
      (model === undefined ? undefined : await this.#definition.price?.(model)) ??
      (await this.#highestRates(model));
    // It may be the sum of many requests, and a tier is for the size of one.
    return price && costOf(usage, { ...price, tiers: undefined });
  }

  async #highestRates(model: string | undefined): Promise<Rates | undefined> {
    if (!this.#highest || this.#highest.model !== model) {
      // A vendor may answer under a name of no family, and the one that was asked for then still holds.
      this.#highest = { model, rates: (await this.#definition.highestPrice?.(model)) ?? this.#highest?.rates };
    }
    return this.#highest.rates;
  }

  #hasGrown(usage: Usage): boolean {
    const { usage: last, costUsd } = this.#turn;
    return costUsd === undefined || usage.inputTokens !== last.inputTokens || usage.outputTokens !== last.outputTokens;
  }

  #override(model: string | undefined): Price | undefined {
    if (model === undefined) return undefined;
    if (Object.hasOwn(this.#overrides, model)) return this.#overrides[model];
    return Object.entries(this.#overrides).find(([name]) => name.toLowerCase() === model.toLowerCase())?.[1];
  }

  async #listPrice(): Promise<Price | undefined> {
    return this.#model === undefined ? undefined : this.#definition.price?.(this.#model);
  }

  #priced(usage: Usage, price: Price | undefined): number | undefined {
    if (!price) return undefined;
    const { usage: last, costUsd } = this.#turn;
    if (!price.tiers?.length || costUsd === undefined) return costOf(usage, price);
    // A tier applies to one request's size, and each report adds about one request.
    const added = costOf(usageSince(usage, last), price);
    return added === undefined ? undefined : costUsd + added;
  }
}
