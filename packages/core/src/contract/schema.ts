export type JsonSchema = Record<string, unknown>;

export interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type SchemaResult<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] };

/** A Standard Schema that also offers JSON Schema, as zod's do. */
export interface StandardSchema<T> {
  readonly "~standard": {
    readonly validate: (value: unknown) => SchemaResult<T> | Promise<SchemaResult<T>>;
    readonly jsonSchema: { readonly input: (options: { readonly target: "draft-07" }) => JsonSchema };
  };
}

/** A JSON Schema for the model, and your own check of what comes back. */
export interface PlainSchema<T> {
  readonly jsonSchema: JsonSchema;
  /** Returns the typed value, or throws an error that tells the model what is wrong. */
  validate(value: unknown): T | Promise<T>;
}

export type Schema<T> = StandardSchema<T> | PlainSchema<T>;
