import type { ChangedFiles } from "./action.ts";
import type { AgentErrorData } from "./agent-error.ts";
import type { Effort } from "./levels.ts";
import type { Session } from "./session.ts";
import type { ToolCall } from "./tool.ts";
import type { Spend } from "./usage.ts";

/** Something that was skipped, clamped, substituted or not understood, without failing the run. */
export interface Warning {
  /** Stable, in snake case, such as `effort_clamped`. */
  readonly code: string;
  readonly message: string;
  readonly runtime?: string;
}

/** Who an attempt was for. */
export interface AttemptLabel {
  readonly runtime: string;
  readonly provider?: string;
  readonly model?: string;
  /** The pool account's id. */
  readonly account?: string;
}

/** One try on one runtime, or the reason why it was not tried. */
export interface Attempt extends AttemptLabel, Spend, ChangedFiles {
  readonly outcome: "succeeded" | "failed" | "skipped";
  /** Why it failed or was skipped. */
  readonly error?: AgentErrorData;
  /** Its changes were rolled back. The last attempt of a rollback has all that was undone in `changes` and `patch`. */
  readonly undone?: boolean;
  /**
   * Work that `usage` and `costUsd` leave out because the vendor never reported it, such as a reply that was stopped.
   * It is judged from the length of what was sent and received.
   */
  readonly estimate?: Spend;
  /** Epoch milliseconds. */
  readonly startedAt: number;
  readonly durationMs: number;
}

/** `usage` and `costUsd` sum all of the run's attempts, failed ones included. */
export interface AgentResponse<T = undefined> extends Spend, ChangedFiles {
  /** The final answer alone, without the narration between tool calls. */
  readonly text: string;
  /** The validated value, when the request had an `output` schema. */
  readonly output: T;
  /** The runtime that answered. */
  readonly runtime: string;
  readonly model?: string;
  readonly account?: string;
  /** As applied, after clamping. */
  readonly effort?: Effort;
  readonly session: Session;
  /** The calls of every attempt, in order. */
  readonly toolCalls: readonly ToolCall[];
  readonly warnings: readonly Warning[];
  readonly attempts: readonly Attempt[];
  readonly durationMs: number;
}
