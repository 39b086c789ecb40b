import type { AgentRuntime } from "@understudy/core";
import { invalid, isRecord } from "@understudy/core/internal";
import { type AcpOptions, acpRuntime } from "@understudy/runtime-cli-generic/internal";

export interface AcpAgentOptions extends AcpOptions {
  /** Its name in a chain, in errors and in health records. */
  readonly id: string;
  /** A command name or a path. */
  readonly binary: string;
  /** What makes it speak ACP on stdio, such as `["acp"]`. `{{model}}` and `{{cwd}}` are filled in. Default: none. */
  readonly args?: readonly string[] | undefined;
}

/**
 * A runtime for any agent that speaks the Agent Client Protocol. Below `full-access` it runs in the OS sandbox, and its
 * environment is an allowlist, so give its key in `env`. Starts nothing. Throws `invalid_request` for a bad option.
 */
export function acpAgent(options: AcpAgentOptions): AgentRuntime {
  if (!isRecord(options) || !options.id || !options.binary) throw invalid("acpAgent needs an id and a binary.");
  const { id, binary, args = [], ...rest } = options;
  return acpRuntime({ id, binary, args }, rest);
}
