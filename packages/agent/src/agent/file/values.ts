import { invalid } from "../../invalid.ts";

/** A key that takes one text or a list of them, as a list without blanks. */
export function listOf(value: string | readonly string[] | undefined): string[] {
  return [value ?? []].flat().filter(Boolean);
}

/** The value itself, or the variable that `secret://env/NAME` names. A reference is never passed on as a secret. */
export function withSecret(value: string, key: string): string {
  if (!/^secret:\/\//i.test(value.trim())) return value;
  const name = /^secret:\/\/env\/(\w+)$/i.exec(value.trim())?.[1];
  if (name === undefined) throw invalid(`${key} is a reference, so it must be secret://env/NAME.`);
  const secret = Object.hasOwn(process.env, name) ? process.env[name]?.trim() : undefined;
  if (!secret) throw invalid(`${key} refers to the variable ${name}, which is not set.`);
  return secret;
}
