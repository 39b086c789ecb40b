import { isRecord } from "../../contract/json.ts";
import type { JsonSchema, Schema } from "../../contract/schema.ts";

/** The draft-07 form, without `$schema`, which several vendors reject. */
export function jsonSchemaOf(schema: Schema<unknown>): JsonSchema {
  const { $schema: _dialect, ...rest } =
    "~standard" in schema ? schema["~standard"].jsonSchema.input({ target: "draft-07" }) : schema.jsonSchema;
  return rest;
}

const NOT_IN_STRICT_MODE = ["oneOf", "allOf", "not", "if", "patternProperties", "propertyNames", "default"];

/**
 * The schema as OpenAI's strict mode wants it: an object at the root, and every object closed.
 * `undefined` when that would change its meaning, as it would for an optional property or a record.
 */
export function strictSchema(schema: JsonSchema): JsonSchema | undefined {
  return schema.type === "object" ? close(schema) : undefined;
}

function close(schema: unknown): JsonSchema | undefined {
  if (!isRecord(schema) || NOT_IN_STRICT_MODE.some((keyword) => keyword in schema)) return undefined;
  if (!["type", "anyOf", "$ref", "enum"].some((keyword) => keyword in schema)) return undefined;
  const closed: JsonSchema = { ...schema };

  if ([schema.type].flat().includes("object")) {
    const required = Array.isArray(schema.required) ? schema.required : [];
    if (schema.additionalProperties || !isRecord(schema.properties)) return undefined;
    if (Object.keys(schema.properties).some((name) => !required.includes(name))) return undefined;
    Object.assign(closed, { required, additionalProperties: false });
  }
  if ("items" in schema) {
    closed.items = close(schema.items);
    if (!closed.items) return undefined;
  }
  for (const keyword of ["properties", "definitions", "$defs", "anyOf"]) {
    const children = schema[keyword];
    if (typeof children !== "object" || children === null) continue;
    const entries = Object.entries(children).map(([name, child]) => [name, close(child)] as const);
    if (entries.some(([, child]) => !child)) return undefined;
    closed[keyword] = Array.isArray(children) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  }
  return closed;
}
