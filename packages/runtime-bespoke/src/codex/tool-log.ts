import type { Report } from "@understudy/runtime-cli-generic/internal";

const TOOL_STARTING = "stream_events_utils: ToolCall: ";
const SANDBOX_VIOLATION = "recorded sandbox violation";

/** What only the log of Codex says about its tools. */
export class ToolLog {
  /** A command's item is printed only once it has run for a moment. */
  hasUnannouncedCall = false;
  readonly #report: Report;
  readonly #isReadOnly: boolean;
  #blockedCount = 0;

  constructor(report: Report, isReadOnly: boolean) {
    this.#report = report;
    this.#isReadOnly = isReadOnly;
  }

  logged(line: string): void {
    if (line.includes(TOOL_STARTING)) this.hasUnannouncedCall = true;
    if (!line.includes(SANDBOX_VIOLATION)) return;
    // A short command that the sandbox stops leaves no item (0.177.3), though it may have changed `cwd` first.
    const id = `blocked_${++this.#blockedCount}`;
    const output = "The sandbox blocked part of a command that Codex did not name. The rest of it may have run.";
    this.#report.emit({ type: "tool-call", id, name: "shell", readOnly: this.#isReadOnly, action: { kind: "shell" } });
    this.#report.emit({ type: "tool-result", id, output, isError: true });
  }
}
