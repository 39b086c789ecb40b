import { messageOf } from "../../contract/agent-error.ts";
import type { Tool, ToolCall, ToolContext } from "../../contract/tool.ts";
import { type ToolOutcome, toolOutputText } from "../schema/call-tool.ts";
import type { TurnEvent } from "./definition.ts";
import type { IdleTimer } from "./idle-timer.ts";

interface Execution {
  readonly name: string;
  readonly input: unknown;
  outcome?: ToolOutcome;
}

/** The caller's tools, watched where they really run: a CLI that is stopped mid-call may never report the call. */
export class WatchedTools {
  readonly tools: Readonly<Record<string, Tool>> | undefined;
  readonly #changes: Execution[] = [];

  constructor(tools: Readonly<Record<string, Tool>> | undefined, idleTimer: IdleTimer, attemptSignal: AbortSignal) {
    const watched = Object.entries(tools ?? {}).map(([name, tool]): [string, Tool] => {
      const execute = async (input: unknown, context: ToolContext): Promise<unknown> => {
        // A late call from an attempt that has ended would be missing from the handoff.
        attemptSignal.throwIfAborted();
        const execution: Execution = { name, input };
        if (!tool.readOnly) this.#changes.push(execution);
        try {
          const value = await idleTimer.pausedFor(tool.execute(input, context));
          if (!tool.readOnly) execution.outcome = { output: toolOutputText(value), isError: false };
          return value;
        } catch (error) {
          execution.outcome = { output: messageOf(error), isError: true };
          throw error;
        }
      };
      return [name, { description: tool.description, input: tool.input, readOnly: tool.readOnly, execute }];
    });
    this.tools = tools && Object.fromEntries(watched);
  }

  /** Events for the calls that changed something and are not among `reported`. */
  *unreported(reported: readonly ToolCall[]): Generator<Exclude<TurnEvent, { type: "usage" }>> {
    const unmatched = new Set(reported);
    for (const [index, { name, input, outcome }] of this.#changes.entries()) {
      // A CLI shows the name behind its MCP server's.
      const match = [...unmatched].find((call) => call.name.endsWith(name));
      if (match && unmatched.delete(match)) continue;
      const id = `unreported-${index + 1}`;
      yield { type: "tool-call", id, name, input, readOnly: false };
      if (outcome) yield { type: "tool-result", id, ...outcome };
    }
  }
}
