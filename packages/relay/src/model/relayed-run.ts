import type { AgentError, Usage } from "@understudy/core";

/** What one reply used. */
export interface ReplySpend {
  /** Empty when the vendor reported none. */
  readonly usage: Usage;
  readonly model: string | undefined;
  /** Set only by a vendor that states its charge. */
  readonly costUsd: number | undefined;
}

/** The run that a relay works for. It is told only of requests for a model's answer. */
export interface RelayedRun {
  /** The real key. It is read anew for each request. */
  readonly key: string;
  /** Asked before each request. `false` refuses it. */
  admit(): Promise<boolean>;
  /** The vendor turned down a request on `key` before any output. `true` sends it again. */
  refused(error: AgentError, key: string): Promise<boolean>;
  /** The CLI is about to be shown this failure. */
  failed(error: AgentError): void;
  /** The model has begun to answer. */
  answering(): void;
  /** Called once for each reply, before the CLI has its last event. */
  spent(reply: ReplySpend): void;
}
