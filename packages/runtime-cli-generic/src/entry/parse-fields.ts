import { invalid, unknownName } from "@understudy/core/internal";
import type { core, ZodType } from "zod";

type Path = readonly PropertyKey[];

const EXPECTED: Readonly<Record<string, string>> = {
  string: "a string in double quotes",
  boolean: "true or false, without quotes",
  number: "a number, without quotes",
  array: "a list, in square brackets",
};

/** What `schema` makes of `value`. Throws `invalid_request` for the first fault, at the key that `nameOf` spells. */
export function parseFields(schema: ZodType, value: unknown, nameOf: (path: Path) => string): unknown {
  const result = schema.safeParse(value, { reportInput: true, error: wording });
  if (result.success) return result.data;
  throw invalid(describe(result.error.issues[0] as core.$ZodIssue, [], nameOf));
}

function wording(issue: core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") return `must be ${EXPECTED[issue.expected] ?? "an object, in braces"}`;
  if (issue.code !== "unrecognized_keys") return undefined;
  // Only here is the object's schema at hand, so the message carries its fields to `describe`.
  return Object.keys((issue.inst as core.$ZodObject)._zod.def.shape).join();
}

function describe(issue: core.$ZodIssue, above: Path, nameOf: (path: Path) => string): string {
  const path = [...above, ...issue.path];
  switch (issue.code) {
    case "invalid_union": {
      // The alternative that is of the value's own type has the most to say.
      const firsts = issue.errors.flatMap(([first]) => first ?? []);
      const fitting = firsts.find((one) => one.code !== "invalid_type" || one.path.length > 0) ?? firsts[0];
      return describe(fitting as core.$ZodIssue, path, nameOf);
    }
    case "invalid_key":
      return describe(issue.issues[0] as core.$ZodIssue, path, nameOf);
    case "unrecognized_keys":
      return unknownName(`key in ${nameOf(path)}`, issue.keys[0] ?? "", issue.message.split(","));
    case "invalid_value": {
      const what = path.at(-1) === "kind" ? `kind in ${nameOf(path.slice(0, -1))}` : nameOf(path);
      const typed = typeof issue.input === "object" ? JSON.stringify(issue.input) : String(issue.input);
      return unknownName(what, typed, issue.values.map(String));
    }
    default:
      return `${nameOf(path)} ${issue.message}.`;
  }
}
