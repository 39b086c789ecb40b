import { CATALOG, type CatalogEntry } from "@understudy/core/catalog";
import { invalid, messageOf } from "@understudy/core/internal";
import { entrySchema } from "./entry-schema.ts";
import { parseFields } from "./parse-fields.ts";

/** Finds the faults of a hand-written entry when the runtime is made, not in the middle of a run. */
export function checkEntry(entry: CatalogEntry): CatalogEntry {
  // The tests check these, so that a run on one never loads zod.
  if (Object.values(CATALOG).includes(entry)) return entry;
  if (typeof entry.id !== "string" || !entry.id.trim()) throw invalid("A catalog entry needs an id.");
  try {
    parseFields(entrySchema(), entry, (path) => path.join("."));
  } catch (error) {
    throw entryError(entry.id, messageOf(error));
  }
  const missing = missingFrom(entry) ?? strayNullIn(entry);
  if (missing) throw entryError(entry.id, missing);
  return entry;
}

export function entryError(id: string, problem: string): Error {
  return invalid(`The catalog entry of ${id} is not valid. ${problem}`);
}

/** What a change may leave out, and a whole entry may not. */
function missingFrom({ binary, modelSelection, output, failures }: CatalogEntry): string | undefined {
  const field = modelSelection?.form === "variable" ? "variable" : "flag";
  if (!binary?.trim()) return "It needs a binary.";
  if (modelSelection && !modelSelection.form) return "It needs a modelSelection.form.";
  if (modelSelection && modelSelection.form !== "none" && !(field in modelSelection))
    return `modelSelection needs a ${field}.`;
  if (output && !output.format) return "It needs an output.format.";
  const isWhole = failures?.every(({ pattern, kind }) => pattern?.trim() && kind) ?? true;
  return isWhole ? undefined : "Each of failures needs a pattern and a kind.";
}

/** In a change it removes a field. Here a run would trip over it. */
function strayNullIn({
  args,
  models,
  families,
  workspaceSettings,
  failures,
  output,
  parts,
}: CatalogEntry): string | undefined {
  const fields = [
    ...Object.entries({ args, models, families, workspaceSettings, failures, parts, "output.rules": output?.rules }),
    ...Object.entries(parts ?? {}).flatMap(([name, part]) =>
      Object.entries({ "": part, ".when": part?.when, ".unless": part?.unless, ".args": part?.args }).map(
        ([key, value]) => [`parts.${name}${key}`, value],
      ),
    ),
  ];
  const [name] = fields.find(([, value]) => value === null) ?? [];
  return name === undefined ? undefined : `${name} must not be null. Leave it out.`;
}
