import type { AgentRequest, AgentRuntime, ChainContext, Target } from "@understudy/core";

/** A runtime with a model chain of its own, which is tried before the next member. */
export interface Member {
  readonly runtime: AgentRuntime;
  readonly models?: readonly string[] | undefined;
}

export interface DescribedMember extends Member {
  /** Who could answer for it; one target stands for all of a pool's accounts. */
  readonly targets: readonly Target[];
}

/** Returns the members to try for this request, best first. One that is left out is not tried. */
export type Order = (
  members: readonly DescribedMember[],
  request: AgentRequest<unknown>,
  context: ChainContext,
) => readonly Member[] | Promise<readonly Member[]>;

/** A rough count, at four characters a token: ranking needs no better. */
export function estimateTokens(text: string | undefined): number {
  return Math.ceil((text?.length ?? 0) / 4);
}
