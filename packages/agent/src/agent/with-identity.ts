import { statSync } from "node:fs";
import type { AgentRequest, Chain, Confine, Effort, McpServer, Permission, Warning } from "@understudy/core";
import { forwardEvents, quote, wrapRuntime } from "@understudy/core/internal";
import { joinConfine } from "./confine.ts";

/** What stays with an agent wherever it works. */
export interface Identity {
  /** Unset when none of its runtimes can use a folder. */
  readonly cwd: string | undefined;
  readonly model: string | undefined;
  readonly effort: Effort | undefined;
  readonly permission: Permission;
  readonly mcpServers: Readonly<Record<string, McpServer>>;
  readonly confine: Confine | undefined;
  readonly warnings: readonly Warning[];
}

/** `chain`, with the agent's defaults in each request and its warnings in each run. */
export function withIdentity(chain: Chain, identity: Identity): Chain {
  return wrapRuntime(
    chain,
    () => async (request, scope) => {
      const warnings = [...identity.warnings];
      const filled = withDefaults(request, identity, (one) => warnings.push(one));
      for (const warning of warnings) scope.emit({ type: "warning", ...warning });
      const response = await forwardEvents(chain.stream(filled), scope);
      return { ...response, warnings: [...warnings, ...response.warnings] };
    },
    (request) => withDefaults(request, identity, () => {}),
  );
}

function withDefaults<T>(
  request: AgentRequest<T>,
  identity: Identity,
  warn: (warning: Warning) => void,
): AgentRequest<T> {
  let cwd = request.cwd ?? identity.cwd;
  if (typeof request.cwd === "string" && !isFolder(request.cwd)) {
    cwd = identity.cwd;
    warn({
      code: "cwd_replaced",
      message: `cwd ${quote(request.cwd)} is not a folder, so the agent works in its own.`,
    });
  }
  const hasServers = Object.keys(identity.mcpServers).length > 0;
  return {
    ...request,
    cwd,
    model: request.model ?? identity.model,
    effort: request.effort ?? identity.effort,
    // A wider level is left unsaid: saying it would make the chain skip members that have no file tools.
    permission: request.permission ?? (identity.permission === "read-only" ? "read-only" : undefined),
    confine: joinConfine(identity.confine, request.confine),
    mcpServers: hasServers ? { ...identity.mcpServers, ...request.mcpServers } : request.mcpServers,
  };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
