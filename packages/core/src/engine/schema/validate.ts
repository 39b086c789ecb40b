import { messageOf } from "../../contract/agent-error.ts";
import type { Schema, SchemaIssue } from "../../contract/schema.ts";

export type Validated<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly problem: string };

const MAX_ISSUES = 10;

export async function validate<T>(schema: Schema<T>, value: unknown): Promise<Validated<T>> {
  try {
    if (!("~standard" in schema)) return { ok: true, value: await schema.validate(value) };
    const result = await schema["~standard"].validate(value);
    if (!result.issues) return { ok: true, value: result.value };
    return { ok: false, problem: result.issues.slice(0, MAX_ISSUES).map(describeIssue).join("; ") };
  } catch (error) {
    return { ok: false, problem: messageOf(error) };
  }
}

function describeIssue({ path, message }: SchemaIssue): string {
  const where = path?.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
  return where ? `${where}: ${message}` : message;
}
