import { AgentError } from "@understudy/core";
import type { CatalogEntry } from "@understudy/core/catalog";
import { messageOf } from "@understudy/core/internal";

/** Finds the faults of a hand-written entry when the runtime is made, not in the middle of a run. */
export function checkEntry(entry: CatalogEntry): CatalogEntry {
  if (typeof entry.id !== "string" || !entry.id.trim()) throw entryError("", "it needs an id");
  if (typeof entry.binary !== "string" || !entry.binary.trim()) throw entryError(entry.id, "it needs a binary");
  const lists = { args: entry.args, models: entry.models, families: entry.families };
  for (const [name, list = []] of Object.entries(lists)) {
    if (!Array.isArray(list) || list.some((item) => typeof item !== "string")) {
      throw entryError(entry.id, `${name} must be a list of strings`);
    }
  }
  for (const pattern of patternsOf(entry)) {
    try {
      new RegExp(pattern, "i");
    } catch (error) {
      throw entryError(entry.id, messageOf(error));
    }
  }
  return entry;
}

export function entryError(id: string, problem: string): AgentError {
  const message = `The catalog entry${id ? ` of ${id}` : ""} is not valid: ${problem}.`;
  return new AgentError({ kind: "invalid_request", message });
}

export function patternsOf({ failures = [], efforts, promptEscapes, probes, output }: CatalogEntry): string[] {
  return [
    ...[...failures, ...(output?.rules ?? [])].map(({ pattern }) => pattern),
    ...Object.keys(efforts?.models ?? {}),
    ...[promptEscapes?.command?.pattern, output?.strip, output?.errorNotice],
    ...[probes?.status?.signedIn, probes?.status?.signedOut, probes?.models?.line],
  ].filter((pattern) => pattern !== undefined);
}
