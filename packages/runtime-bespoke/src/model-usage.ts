import { fieldsOf, numberOf } from "./record-fields.ts";

/** Of a CLI's counts by model, the model that wrote the most: the others only routed or summarised. */
export function busiestModel(byModel: unknown, outputField: string): string | undefined {
  const written = (counts: unknown): number => numberOf(fieldsOf(counts)[outputField]) ?? 0;
  return Object.entries(fieldsOf(byModel)).sort(([, a], [, b]) => written(b) - written(a))[0]?.[0];
}
