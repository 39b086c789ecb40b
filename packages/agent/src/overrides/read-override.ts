import { knownFields, matchName } from "@understudy/accounts/internal";
import type { EntryOverride } from "@understudy/core/catalog";
import { didYouMean, invalid, isRecord, quote } from "@understudy/core/internal";
import { entrySchema, parseFields } from "@understudy/runtime-cli-generic/internal";
import type { core } from "zod";

/** The short format, for a CLI that prints its answer as text. */
interface ShortFields {
  readonly description?: string | null;
  readonly template?: readonly string[] | null;
  /** In place of `template`: the arguments that make it speak ACP. */
  readonly acp?: readonly string[] | null;
  readonly writable?: readonly string[] | null;
  readonly model_chain?: readonly string[] | null;
  readonly env_keys?: readonly string[] | null;
  readonly extra_args?: readonly string[] | null;
}

export type HarnessOverride = Omit<EntryOverride, "id"> & ShortFields;

type Warn = (message: string) => void;

const MAX_DEPTH = 32;
/** From an override down to the JSON that a part holds, where the limit starts. */
const OWN_DEPTH = 3;

/** One runtime's changes, cleaned. Throws `invalid_request`. */
export function readOverride(id: string, value: unknown, warn: Warn): HarnessOverride {
  if (!isShallow(value, OWN_DEPTH + MAX_DEPTH))
    throw invalid(`The fields of ${id} must be nested at most ${MAX_DEPTH} deep.`);
  const { label, args, models } = entrySchema().shape;
  const schema = entrySchema().omit({ id: true }).extend({
    description: label,
    template: args,
    acp: args,
    writable: models,
    model_chain: models,
    env_keys: models,
    extra_args: args,
  });
  const nameOf = (path: readonly PropertyKey[]): string =>
    id + path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  return parseFields(schema, respell(schema, value, id, warn), nameOf) as HarnessOverride;
}

/** Gives each field and choice the schema's spelling, however it was typed. An unknown field is left out, with a warning. */
function respell(schema: core.$ZodType, value: unknown, path: string, warn: Warn): unknown {
  const { def } = (schema as core.$ZodTypes)._zod;
  switch (def.type) {
    case "optional":
    case "nullable":
      return respell(def.innerType, value, path, warn);
    case "union":
      return def.options.reduce((spelt, option) => respell(option, spelt, path, warn), value);
    case "enum":
      return (typeof value === "string" && matchName(value, Object.keys(def.entries))) || value;
    case "array":
      return Array.isArray(value) ? value.map((item, at) => respell(def.element, item, `${path}[${at}]`, warn)) : value;
    case "record":
      return isRecord(value) ? respellEach(value, () => def.valueType, path, warn) : value;
    case "object": {
      // The schema itself refuses an unknown field of a strict object.
      if (!isRecord(value) || def.catchall) return value;
      const names = Object.keys(def.shape);
      const known = knownFields(value, names, (key) =>
        warn(`${quote(key)} in ${path} is not a field, and is ignored.${didYouMean(key, names)}`),
      );
      return respellEach(known, (name) => def.shape[name] as core.$ZodType, path, warn);
    }
    default:
      return value;
  }
}

function respellEach(table: object, schemaOf: (key: string) => core.$ZodType, path: string, warn: Warn): object {
  return Object.fromEntries(
    Object.entries(table).map(([key, item]) => [key, respell(schemaOf(key), item, `${path}.${key}`, warn)]),
  );
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => isShallow(item, depth - 1));
}
