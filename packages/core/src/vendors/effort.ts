import { EFFORTS, type Effort, nearestEffort } from "../contract/levels.ts";
import { invalid, unknownName } from "../contract/text/invalid-input.ts";
import type { CatalogEntry } from "./catalog/entry.ts";
import { findRuntime, RUNTIME_IDS } from "./catalog/lookup.ts";

export interface ClampedEffort {
  /** What to send; `undefined` to send nothing. */
  readonly effort: Effort | undefined;
  /** It differs from what was asked for, which the caller should report. */
  readonly clamped: boolean;
}

/**
 * The levels that a runtime takes: the model's own where they are confirmed, else the runtime's. Empty when it has
 * no such setting. Throws `invalid_request` for an unknown id.
 */
export function effortLevels(runtime: string | CatalogEntry, model?: string): readonly Effort[] {
  const entry = typeof runtime === "string" ? findRuntime(runtime) : runtime;
  if (!entry) throw invalid(unknownName("runtime", String(runtime), RUNTIME_IDS));
  const { levels = [], models = {} } = entry.efforts ?? {};
  if (model === undefined) return levels;
  return Object.entries(models).find(([pattern]) => new RegExp(pattern, "i").test(model))?.[1] ?? levels;
}

/**
 * The nearest level at or below `effort` that the runtime takes. Unset stays unset.
 * Throws `invalid_request` for an unknown id or level.
 */
export function clampEffort(runtime: string | CatalogEntry, effort: Effort | undefined, model?: string): ClampedEffort {
  const levels = effortLevels(runtime, model);
  if (effort !== undefined && !EFFORTS.includes(effort)) throw invalid(unknownName("effort", String(effort), EFFORTS));
  const applied = effort && nearestEffort(effort, levels);
  return { effort: applied, clamped: applied !== effort };
}
