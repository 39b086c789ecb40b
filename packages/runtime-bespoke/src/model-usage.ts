import { countOf, recordOf } from "@understudy/core/internal";

/** Of a CLI's counts by model, the model that wrote the most: the others only routed or summarised. */
export function busiestModel(byModel: unknown, outputField: string): string | undefined {
  const written = (counts: unknown): number => countOf(recordOf(counts)[outputField]) ?? 0;
  return Object.entries(recordOf(byModel)).sort(([, a], [, b]) => written(b) - written(a))[0]?.[0];
}
