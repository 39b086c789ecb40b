import { createRequire } from "node:module";
import { messageOf } from "@understudy/core/internal";
import type { z as Zod, ZodObject, ZodType } from "zod";

/** Naming the catalog's own type makes a field that is added there a compile error here. */
type Shape<T> = Record<keyof T, ZodType>;

/** What the schema of an entry is written in. */
export interface Vocabulary {
  readonly z: typeof Zod;
  /** Passed on as it is, such as an argument. */
  readonly exact: ZodType;
  readonly text: ZodType;
  readonly pattern: ZodType<string>;
  readonly flag: ZodType;
  readonly argv: ZodType;
  readonly texts: ZodType;
  /** An object whose keys are the user's own. */
  mapOf(value: ZodType, key?: ZodType<string>): ZodType;
  /** Any of these fields. An override removes one with `null`. */
  fields<T>(shape: Shape<T>): ZodObject;
  /** The same, where a misspelt field must not pass: it could drop what holds a permission level. */
  onlyFields<T>(shape: Shape<T>): ZodObject;
  oneOf<Name extends string>(names: Record<Name, 0>): ZodType;
}

/** Loads zod, which takes longer than all of our own code. The factories are synchronous, so `import()` will not do. */
export function loadVocabulary(): Vocabulary {
  const require = createRequire(import.meta.url);
  const z: typeof Zod = require("zod");
  const optional = (shape: Record<string, ZodType>): Record<string, ZodType> =>
    Object.fromEntries(Object.entries(shape).map(([name, type]) => [name, type.nullish()]));
  const strings = 'must be a list of strings, such as ["a", "b"]';
  const text = z.string().trim();
  return {
    z,
    text,
    exact: z.string(),
    flag: z.boolean(),
    argv: z.array(z.string(), strings),
    texts: z.array(text, strings),
    pattern: z.string().superRefine((source, context) => {
      try {
        new RegExp(source, "i");
      } catch (error) {
        context.addIssue(`is not a pattern: ${messageOf(error)}`);
      }
    }),
    mapOf: (value, key = z.string()) => z.record(key, value.nullish()),
    fields: (shape) => z.object(optional(shape)),
    onlyFields: (shape) => z.strictObject(optional(shape)),
    oneOf: (names) => z.enum(Object.keys(names)),
  };
}
