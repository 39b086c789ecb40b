import { knownFields, matchName } from "@understudy/accounts/internal";
import { didYouMean, invalid, isRecord, quote, unknownName } from "@understudy/core/internal";

// The registry is made synchronously and on every start of the command, which is too early to load zod.

/** Checks the JSON at `path` and returns it cleaned. Throws `invalid_request`. */
export type Shape = (value: unknown, path: string, warn: (message: string) => void) => unknown;

const MAX_DEPTH = 32;

function only(accepts: (value: unknown) => boolean, expected: string): Shape {
  return (value, path) => {
    if (!accepts(value)) throw invalid(`${path} must be ${expected}.`);
    return value;
  };
}

/** Passed on as it is, such as an argument. */
export const exactText: Shape = only((value) => typeof value === "string", "a string in double quotes");
export const text: Shape = (value, path, warn) => (exactText(value, path, warn) as string).trim();
export const flag: Shape = only((value) => typeof value === "boolean", "true or false, without quotes");
export const number: Shape = only((value) => typeof value === "number", "a number, without quotes");
export const anyJson: Shape = only((value) => isShallow(value, MAX_DEPTH), `nested at most ${MAX_DEPTH} deep`);
const anyObject: Shape = only(isRecord, "an object, in braces");
const anyList: Shape = only(Array.isArray, 'a list, such as ["a", "b"]');

export function oneOf(...names: string[]): Shape {
  return (value, path, warn) => {
    const typed = text(value, path, warn) as string;
    const name = matchName(typed, names);
    if (name === undefined) throw invalid(unknownName(path, typed, names));
    return name;
  };
}

export function flagOr(other: Shape): Shape {
  return (value, path, warn) => (typeof value === "boolean" ? value : other(value, path, warn));
}

export function listOf(item: Shape): Shape {
  return (value, path, warn) =>
    (anyList(value, path, warn) as unknown[]).map((one, index) => item(one, `${path}[${index}]`, warn));
}

/** An object whose keys are the user's own. `null`, which removes a field, is allowed for any. */
export function mapOf(item: Shape): Shape {
  return (value, path, warn) => checkFields(anyObject(value, path, warn) as object, () => item, path, warn);
}

/** An object with these fields, all optional. Any other is left out with a warning. */
export function fields<T>(shapes: Readonly<Record<keyof T, Shape>>): Shape {
  const names = Object.keys(shapes);
  return (value, path, warn) => {
    const known = knownFields(anyObject(value, path, warn) as object, names, (key) =>
      warn(`${quote(key)} in ${path} is not a field, and is ignored.${didYouMean(key, names)}`),
    );
    return checkFields(known, (name) => shapes[name as keyof T], path, warn);
  };
}

function checkFields(table: object, shapeOf: (key: string) => Shape, path: string, warn: Parameters<Shape>[2]): object {
  return Object.fromEntries(
    Object.entries(table).map(([key, item]) => [
      key,
      item === null ? null : shapeOf(key)(item, `${path}.${key}`, warn),
    ]),
  );
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => isShallow(item, depth - 1));
}
