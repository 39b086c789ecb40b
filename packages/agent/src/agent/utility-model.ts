import type { AgentRuntime } from "@understudy/core";
import { claimModel, quote } from "@understudy/core/internal";
import { ownerOf } from "../discovery/infer-model.ts";
import type { Blueprint } from "./members.ts";

/** `[model] utility`, unless it is plainly for a runtime outside the chain: the first member would be sent it. */
export async function utilityModelOf(
  { runtimes, file, warn }: Blueprint,
  chain: AgentRuntime,
): Promise<string | undefined> {
  const model = file.model?.utility;
  const owner = model && ownerOf(runtimes.table.all, model);
  if (!owner) return model;
  const targets = await chain.describe();
  if (targets[0]?.families.length === 0 || targets.some((target) => claimModel(target, model))) return model;
  warn(
    "config_key_ignored",
    `[model] utility is ignored: ${quote(model)} is for ${owner.id}, which is not in the chain.`,
  );
  return undefined;
}
