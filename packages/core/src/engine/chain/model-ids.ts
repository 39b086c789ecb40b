import type { Target } from "../../contract/runtime.ts";
import { findProvider } from "../../vendors/providers.ts";

/** Cuts at the first `/`: `openrouter/anthropic/claude-sonnet-5` is OpenRouter's `anthropic/claude-sonnet-5`. */
export function splitModelId(id: string): { readonly qualifier?: string; readonly model: string } {
  const slash = id.indexOf("/");
  const isQualified = slash > 0 && slash < id.length - 1;
  return isQualified ? { qualifier: id.slice(0, slash), model: id.slice(slash + 1) } : { model: id };
}

export function isOfFamily(id: string, families: readonly string[]): boolean {
  const name = id.slice(id.lastIndexOf("/") + 1).toLowerCase();
  return families.some((family) => name.startsWith(family));
}

/** The id to give the target, when the model confidently belongs to it. */
export function claimModel(target: Target, id: string): string | undefined {
  const { qualifier, model } = splitModelId(id);
  if (qualifier === undefined) return isOfFamily(id, target.families) ? id : undefined;
  if (target.qualifiedModels) return id;
  const provider = findProvider(qualifier)?.id;
  if (qualifier === target.runtime || (provider ?? qualifier) === target.provider) return model;
  if (!isOfFamily(id, target.families)) return undefined;
  // An unknown qualifier is part of the id, as in `kimi-code/kimi-for-coding`.
  if (provider === undefined) return id;
  return target.provider === undefined ? model : undefined;
}
