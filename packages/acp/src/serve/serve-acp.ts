import type { AgentRuntime } from "@understudy/core";
import type { ServeAcpOptions } from "./options.ts";

/**
 * Serves a runtime or a chain as one ACP agent. Resolves when the input has ended, every turn has stopped and the
 * agent's kept connections are closed.
 */
export async function serveAcp(agent: AgentRuntime, options: ServeAcpOptions = {}): Promise<void> {
  // The SDK takes longer to load than the rest of this package.
  const { serve } = await import("./server.ts");
  return serve(agent, options);
}
