import { isRecord } from "./json.ts";

export const REDACTED = "[redacted]";

/** Shorter values are placeholders such as `none`; removing them would only damage the text. */
export const MIN_SECRET_LENGTH = 8;

const MAX_MESSAGE_LENGTH = 4000;
const MAX_NESTING = 200;

// The vendors' key prefixes. `*` is there because OpenAI's 401 repeats both ends of a key around stars.
const KEY_SHAPES = /(?<![\w-])(?:sk-|gsk_|xai-|ksk_|tgp_v1_|AIza|AQ\.|gh[opsu]_|github_pat_)[\w*-]{12,}/g;
const BEARER_TOKENS = /\b(Bearer )[\w.~+/=-]{16,}/g;
const URL_PASSWORDS = /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}@/g;

/** Whether a variable's name says that its value is a credential. */
export function isSecretName(name: string): boolean {
  return /_(API_KEY|TOKEN|SECRET|PASSWORD)$/i.test(name);
}

export function redactSecrets(text: string, secrets: readonly (string | undefined)[]): string {
  let result = text;
  for (const secret of secrets) {
    if (secret && secret.length >= MIN_SECRET_LENGTH) result = result.replaceAll(secret, REDACTED);
  }
  return result;
}

/** A copy of a JSON value with the secrets removed from every string in it. */
export function redactValue(value: unknown, secrets: readonly string[]): unknown {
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
