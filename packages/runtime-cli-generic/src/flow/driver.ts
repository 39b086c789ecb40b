import type {
  Credential,
  ErrorKind,
  ErrorScope,
  JsonSchema,
  McpServer,
  Permission,
  TurnEvent,
  TurnRequest,
  TurnResult,
} from "@understudy/core";
import type { CatalogEntry, Enforcement } from "@understudy/core/catalog";
import type { CliOptions } from "./options.ts";

/** One configured CLI. */
export interface Cli {
  readonly entry: CatalogEntry;
  readonly options: CliOptions;
  readonly driver: CliDriver;
}

/** What is particular to one CLI. The run flow does the rest. Per-run state belongs in the decoder. */
export interface CliDriver {
  /** May throw an `AgentError`, such as `unsupported`. */
  plan(turn: CliTurn): Invocation | Promise<Invocation>;
  decode(turn: CliTurn, report: Report): CliDecoder;
  /** Why this machine lacks a way of enforcing a level that the entry lists. Called often: keep it cheap. */
  obstacleTo?(enforcement: Enforcement, permission: Permission, hasSandbox: HasSandbox): Promise<string | undefined>;
  /** Narrows `features.output` to the schemas that the CLI takes. */
  nativeOutput?(schema: JsonSchema, model: string | undefined): boolean;
}

/** A run tries the OS sandbox; `describe`, which starts no process, only looks for its program. */
export type HasSandbox = () => boolean | Promise<boolean>;

/** One start of the CLI, with everything settled that does not depend on the vendor. */
export interface CliTurn {
  /** With the caller's overrides applied. */
  readonly entry: CatalogEntry;
  readonly options: CliOptions;
  /** For `effort`, `outputSchema`, `maxCostUsd`, `deadline`, `signal` and `patience()`. Prefer the fields below. */
  readonly request: TurnRequest;
  /** The text to deliver: escaped, and with whatever history, system text and images are emulated. */
  readonly prompt: string;
  /** Set only when `features.system` is. */
  readonly system: string | undefined;
  /** Filled only when `features.images` is `true`. */
  readonly images: readonly CliImage[];
  readonly model: string | undefined;
  /** Unset when the turn starts afresh, as it does after a lost session. */
  readonly resume: TurnRequest["resume"];
  /** The request's folder, or a private empty one. */
  readonly cwd: string;
  /** Private to this start, writable in the sandbox, and removed afterwards. */
  readonly tmp: string;
  /** The CLI's home as it will see it: `tmp/home` when `home.private`. */
  readonly home: string | undefined;
  /** Already in the CLI's environment, under the entry's `auth` variables. A `configDir` or none: the stored login. */
  readonly credential: Credential | undefined;
  readonly baseUrl: string | undefined;
  readonly access: Access;
  /** The caller's servers, and under the name `understudy` the one that serves the caller's `tools`. */
  readonly mcpServers: Readonly<Record<string, McpServer>>;
  /** The decoder of the start before asked for this one. */
  readonly rerun: boolean;
  /** Probed once per binary. Never rejects. */
  version(): Promise<string | undefined>;
  /** Writes an owner-only file at this path under `tmp`, and returns its absolute path. */
  writeFile(path: string, content: string | Uint8Array): Promise<string>;
  warn(code: string, message: string): void;
  /** Runs when the process has ended, however it ended. */
  defer(cleanUp: () => unknown): void;
}

export interface CliImage {
  readonly path: string;
  readonly mediaType: string;
  readonly base64: string;
}

export interface Access {
  readonly permission: Permission;
  /** The flow wraps the process in the OS sandbox. */
  readonly sandboxed: boolean;
  /** What the CLI's own flags must allow. Sandboxed at `workspace-write`, that is `full-access`. MCP tools always work. */
  readonly tools: "no-tools" | "read-only" | "no-shell" | "workspace-write" | "full-access";
}

export interface Invocation {
  /** All of them, `entry.args` and the model included. The caller's `extraArgs` follow. */
  readonly args: readonly string[];
  /** What must come after `extraArgs`, such as a subcommand or `-- prompt`. */
  readonly lastArgs?: readonly string[];
  /** Added to the allowlist, `entry.env`, the credential and the home variable. `undefined` removes one. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Stdin is closed after it, or at once. */
  readonly stdin?: string | undefined;
  /** More paths that the OS sandbox leaves writable. */
  readonly writable?: readonly string[];
  /** Puts another program in front, such as one that gives it a terminal. The list starts with the binary. */
  wrap?(command: readonly string[]): readonly string[];
}

/** A failure as the CLI told it. Without a `kind`, the entry's patterns and then the shared ones classify it. */
export interface CliFailure {
  /** From an error channel only, and not truncated. */
  readonly message: string;
  readonly status?: number | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string | undefined;
  readonly kind?: ErrorKind | "session_lost" | undefined;
  readonly scope?: ErrorScope | undefined;
  /** Default: read from the headers or the message. */
  readonly retryAt?: number | undefined;
  /** A tool may have run without a `tool-call` event. */
  readonly sideEffects?: boolean | undefined;
}

export interface RetryNotice extends CliFailure {
  /** The wait that the CLI announced. */
  readonly delayMs?: number | undefined;
  /** The CLI prints nothing while a retry is working, so only its waits and further failures use up patience. */
  readonly silentRecovery?: boolean | undefined;
}

/** How a decoder talks to the flow. It may be used at any time until `end` returns. */
export interface Report {
  /** A call of one of the caller's tools is renamed from the CLI's spelling (`mcp__understudy__x`) to the caller's. */
  emit(event: TurnEvent): void;
  /** A request failed and the CLI will try again. The flow stops it when patience is spent. */
  retrying(notice: RetryNotice): void;
  /** The model is answering again, which stops the patience clock. Text and tool events imply it. */
  responding(): void;
  /** Stops the CLI now. `end` is not called. */
  fail(failure: CliFailure): void;
  /** The last record has come. A CLI that lingers is stopped after a short grace, and `end` is called. */
  finished(): void;
}

export interface CliDecoder {
  /** A line of stdout that is a JSON object. */
  record(record: Record<string, unknown>): void;
  /** Any other line of stdout. Default: skipped, with one warning. */
  text?(line: string): void;
  /** Takes every line of stdout unparsed, in place of `record` and `text`. */
  readonly raw?: boolean;
  /** A line of stderr, without colour codes. */
  stderr?(line: string): void;
  /** Asked after any failure, an abort included: a tool may have run without a `tool-call` event. */
  mayHaveActed?(kind?: ErrorKind): boolean;
  /** Judges the end. Not called after an abort, `report.fail` or spent patience. */
  end(exit: CliExit): TurnOutcome | Promise<TurnOutcome>;
}

export interface CliExit {
  /** `undefined` when a signal ended it. 0 when we stopped it after `report.finished()`. */
  readonly code: number | undefined;
  readonly signal: string | undefined;
  /** The first lines and the end of stderr, without colour codes. */
  readonly stderr: string;
}

/**
 * `failure: "exit"` leaves it to the flow: a rejected flag, a known message on stderr, the last retry notice, else
 * `crashed` (or `protocol` after exit 0); `said` stands in for stderr. `rerun` plans and starts once more.
 */
export type TurnOutcome =
  TurnResult | { readonly failure: CliFailure | "exit"; readonly said?: string } | { readonly rerun: true };
