import { isRecord } from "./json.ts";
import { type Range, SecretFinder } from "./secret-finder.ts";

export const REDACTED = "[redacted]";

/** Shorter values are placeholders such as `none`; removing them would only damage the text. */
export const MIN_SECRET_LENGTH = 8;

const MAX_MESSAGE_LENGTH = 4000;
const MAX_NESTING = 200;

// The vendors' key prefixes. `*` is there because OpenAI's 401 repeats both ends of a key around stars.
const KEY_SHAPES =
  /(?:(?<![\w-])|(?<=%[\dA-Fa-f]{2}))(?:sk-|gsk_|xai-|ksk_|tgp_v1_|AIza|AQ\.|gh[opsu]_|github_pat_)[\w*-]{12,}/g;
const BEARER_TOKENS = /\b(Bearer )[\w.~+/=-]{16,}/g;
const QUERY_KEYS = /([?&](?:api[_-]?key|key|(?:access_)?token|secret|sig(?:nature)?)=)[^\s&#"'<>)[]{8,}/gi;
const URL_PASSWORDS = /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}@/g;

/** Whether a variable's name says that its value is a credential. */
export function isSecretName(name: string): boolean {
  return /_(API_KEY|TOKEN|SECRET|PASSWORD)$/i.test(name);
}

/** Values to keep out of output. A list inside it is one that outlives the run, such as a pool's keys. */
export type Secrets = readonly (string | undefined | readonly string[])[];

/** Preparing a list is slow, so it is done again only when the list has grown. */
const prepared = new WeakMap<Secrets, { readonly length: number; readonly finders: readonly SecretFinder[] }>();

export function findersOf(secrets: Secrets): readonly SecretFinder[] {
  const known = prepared.get(secrets);
  if (known?.length === secrets.length) return known.finders;
  const own = secrets.filter((one): one is string => typeof one === "string" && one.length >= MIN_SECRET_LENGTH);
  const listed = secrets.flatMap((one) => (typeof one === "object" ? findersOf(one) : []));
  const finders = own.length > 0 ? [new SecretFinder(own), ...listed] : listed;
  prepared.set(secrets, { length: secrets.length, finders });
  return finders;
}

/** Where the secrets are in `text`, in order and apart. */
export function secretRanges(text: string, secrets: Secrets): Range[] {
  const merged: [number, number][] = [];
  const found = findersOf(secrets).flatMap((finder) => finder.find(text));
  for (const [start, end] of found.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** `text` from `from` on, with each of `ranges` replaced. */
export function redactRanges(text: string, ranges: readonly Range[], from = 0): string {
  let [result, at] = ["", from];
  for (const [start, end] of ranges) {
    result += text.slice(at, start) + REDACTED;
    at = Math.max(at, end);
  }
  return result + text.slice(at);
}

export function redactSecrets(text: string, secrets: Secrets): string {
  return text.length < MIN_SECRET_LENGTH ? text : redactRanges(text, secretRanges(text, secrets));
}

/** A copy of a JSON value with the secrets removed from every string in it. */
export function redactValue(value: unknown, secrets: Secrets): unknown {
  return mapStrings(value, (text) => redactSecrets(text, secrets));
}

/** A copy of a JSON value without anything that is shaped like a key. */
export function redactKeyShapes(value: unknown): unknown {
  return mapStrings(value, withoutKeyShapes);
}

function mapStrings(value: unknown, change: (text: string) => string, depth = 0): unknown {
  if (typeof value === "string") return change(value);
  if (depth > MAX_NESTING) return "[nested too deeply]";
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, depth + 1));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change, depth + 1)]),
  );
}

function withoutKeyShapes(text: string): string {
  return text
    .replace(KEY_SHAPES, REDACTED)
    .replace(BEARER_TOKENS, `$1${REDACTED}`)
    .replace(QUERY_KEYS, `$1${REDACTED}`)
    .replace(URL_PASSWORDS, `$1${REDACTED}@`);
}

/** An error message with anything shaped like a key removed, then cut to length. */
export function redactMessage(message: string): string {
  const clean = withoutKeyShapes(message);
  if (clean.length <= MAX_MESSAGE_LENGTH) return clean;
  // Cut between words: the run removes its own secrets later, and would not recognise half of one.
  const wordEnd = Math.max(0, clean.lastIndexOf(" ", MAX_MESSAGE_LENGTH - 2));
  return `${clean.slice(0, wordEnd)} …`;
}
