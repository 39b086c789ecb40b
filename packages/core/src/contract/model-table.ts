import type { Effort } from "./levels.ts";
import type { Price } from "./usage.ts";

/** What is known of a model. An unknown fact is absent. */
export interface ModelFacts {
  readonly id: string;
  readonly label?: string;
  /** Empty when it takes no effort setting. */
  readonly efforts?: readonly Effort[];
  readonly contextTokens?: number;
  /** The longest reply that it can give. */
  readonly maxOutputTokens?: number;
  /** Takes images as input. */
  readonly images?: boolean;
  /** Its provider is retiring it. */
  readonly deprecated?: boolean;
  readonly price?: Price;
}

/** Models by the id of the provider that serves them, such as `anthropic` or `openrouter`. */
export type ModelTable = Readonly<Record<string, readonly ModelFacts[]>>;
