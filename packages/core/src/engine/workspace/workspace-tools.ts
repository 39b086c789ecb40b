import type { AgentRequest } from "../../contract/request.ts";
import type { Warning } from "../../contract/response.ts";
import type { AgentRuntime } from "../../contract/runtime.ts";
import type { OpenFileHistory } from "./file-history.ts";

export interface PrivateCopy {
  /** What stands for the request's `cwd`. */
  readonly cwd: string;
  /** Never throws. */
  remove(): Promise<void>;
}

export interface CopyContext {
  readonly sessionId: string;
  readonly signal: AbortSignal;
  warn(warning: Warning): void;
}

/** What needs Node and `git`, and so is handed to a chain by the package that builds it. */
export interface WorkspaceTools {
  readonly openHistory: OpenFileHistory;
  /** The agent that the chain only gives a folder to. The two have their cooldowns in common. */
  readonly wraps?: AgentRuntime;
  /** Has the chain's members work in a private copy. */
  makeCopy?(request: AgentRequest<unknown>, context: CopyContext): Promise<PrivateCopy>;
}

const TOOLS = Symbol.for("understudy.workspace");

/** To spread into a chain's definition. */
export function workspaceTools(tools: WorkspaceTools): object {
  return { [TOOLS]: tools };
}

export function toolsOf(definition: object): WorkspaceTools | undefined {
  return (definition as { [TOOLS]?: WorkspaceTools })[TOOLS];
}
