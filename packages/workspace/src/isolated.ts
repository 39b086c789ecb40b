import { type AgentRuntime, type Chain, defineChain } from "@understudy/core";
import { invalid, workspaceTools } from "@understudy/core/internal";
import { makeCopy } from "./copy/make-copy.ts";
import { openGitHistory } from "./history/git-history.ts";

/**
 * `agent`, working in a private copy of each request's `cwd`, which it leaves alone. Responses and errors have `changes`
 * and a `patch` that applies to `cwd`, and an `accept` inside is given the copy. A run fails `unsupported` without `git`.
 */
export function isolated(agent: AgentRuntime): Chain {
  if (typeof agent?.stream !== "function") throw invalid("isolated() needs a runtime or a chain, such as claude().");
  const members = [{ runtime: agent }];
  const tools = workspaceTools({ openHistory: openGitHistory, makeCopy, wraps: agent });
  return defineChain({ ...tools, id: agent.id, patches: true, members: () => members });
}
