import type { ErrorKind, ErrorScope } from "../../contract/error-kind.ts";
import type { Usage } from "../../contract/usage.ts";

/**
 * Dotted keys into a record, such as `message.content.0.text`. `*` stands for every item or value, a key may start
 * with `*` to match its ending, and `a|b` takes the first that is present.
 * @experimental
 */
export type Path = string;

/**
 * The value wanted at each path: one of a list, or `"*"` for any and `null` for none.
 * @experimental
 */
export type Match = Readonly<Record<Path, string | number | boolean | null | readonly (string | number)[]>>;

/**
 * Turns a CLI's output into events and an answer.
 * @experimental
 */
export interface OutputMapping {
  /** `json`: one document, which is a record or a list of them. `jsonl`: a record on each line. */
  readonly format: "text" | "json" | "jsonl";
  /** Every rule that matches a record applies. Default: the answer is a record's `result`, `response` or `text`. */
  readonly rules?: readonly OutputRule[];
  /** A pattern for a marker to remove from the first line of plain text. */
  readonly strip?: string;
  /** Plain text is the answer when no record came, as from a build without the format. */
  readonly textFallback?: boolean;
  /** A pattern for the CLI's own error notice inside model text, which is withheld until the turn goes on. */
  readonly errorNotice?: string;
  /** Names of tools that change nothing. */
  readonly readOnlyTools?: readonly string[];
  /**
   * A tool is reported only after it ran, so a turn that was interrupted may have changed more than it told: in the
   * middle of a step if a rule says when it is `responding`, and otherwise at any time.
   */
  readonly lateToolEvents?: boolean;
  /** Tool output is copied to stderr, so only the rules may read it once a tool has run. */
  readonly toolsOnStderr?: boolean;
  /** Nothing shows that a retry has worked until its reply is whole. */
  readonly silentRecovery?: boolean;
  /** Usage covers the whole session. */
  readonly cumulativeUsage?: boolean;
  /** JSON or JSONL files, read at the end, for the rules `from: "file"`. One folder of each may be `*`. */
  readonly file?: string | readonly string[];
  /** A folder whose new JSON files are read during the run, for the rules `from: "watch"`. */
  readonly watch?: string;
}

/** @experimental */
export interface FailurePaths {
  readonly message?: Path;
  readonly status?: Path;
  readonly headers?: Path;
  readonly body?: Path;
  readonly delayMs?: Path;
  /** Default: what the message and the status say. */
  readonly kind?: ErrorKind;
  readonly scope?: ErrorScope;
  /** Stands in for `message`, and may hold `{{path}}`. */
  readonly text?: string;
}

/** @experimental */
export interface OutputRule {
  /** Default: stdout. A line of stderr becomes a record of the named groups of `pattern`. */
  readonly from?: "stderr" | "file" | "watch";
  readonly pattern?: string;
  readonly match?: Match;
  /** Applies the rest to each item here that fits `where`. */
  readonly each?: Path;
  readonly where?: Match;
  /** Withdraws the unfinished message, once something takes its place. */
  readonly discard?: boolean;
  /** The model has begun to answer. `once`: said once for each step, so a repeat means that the reply broke off. */
  readonly responding?: boolean | "once";
  readonly textDelta?: Path;
  /** A whole message, which may repeat its deltas. The last one is the answer. */
  readonly message?: Path;
  readonly reasoning?: Path;
  /** With `nameKey`, the name is the key that ends so, in the object at `name`. */
  readonly toolCall?: { readonly id: Path; readonly name: Path; readonly nameKey?: string; readonly input?: Path };
  readonly toolResult?: { readonly id: Path; readonly output?: Path; readonly errorWhen?: Match };
  /** Each count is the sum of its paths. */
  readonly usage?: Readonly<Partial<Record<keyof Usage, readonly Path[]>>>;
  /** `usage` is the total so far, not one request's. */
  readonly total?: boolean;
  readonly sessionId?: Path;
  readonly model?: Path;
  /** The final answer, used in place of the messages' text. */
  readonly answer?: Path;
  readonly output?: Path;
  /** `text` may hold `{{path}}`. */
  readonly warning?: { readonly code: string; readonly text: string };
  /** The record closes one of the model's replies. The turn fails if the last such record fits any of these. */
  readonly cutOffWhen?: readonly Match[];
  /** A request failed, and the CLI will try again. */
  readonly retry?: FailurePaths;
  /** The turn failed, unless an answer follows. */
  readonly error?: FailurePaths;
  /** The turn failed, and the CLI must be stopped. */
  readonly fatal?: FailurePaths;
  /** `step`: the message is whole, and is the answer unless more follows. `turn`: the last record. Where a rule has one, one must come. */
  readonly end?: "step" | "turn";
}
