/** This much of either end of a secret is taken for it, as when output was cut inside it. Vendors' prefixes are shorter. */
const FRAGMENT_LENGTH = 20;
const START_LENGTH = 3;

export type Range = readonly [start: number, end: number];

/** Finds a set of secrets in text, in each spelling that a program may echo them in. Its cost hardly grows with the set. */
export class SecretFinder {
  readonly #spellings: readonly string[];
  #starts: RegExp | undefined;
  #ends: RegExp | undefined;

  constructor(secrets: readonly string[]) {
    this.#spellings = [...new Set(secrets.flatMap(spellingsOf))];
  }

  /** Whether a secret may start in `text`. It is the cheap test for a stream, whose last characters may be a start. */
  mayStartIn(text: string): boolean {
    return text.search(this.#startPattern) !== -1;
  }

  /** Where the secrets and their fragments are. Ranges may overlap. */
  find(text: string): Range[] {
    this.#ends ??= anyOf(
      this.#spellings.flatMap((one) => [escaped(one.slice(0, FRAGMENT_LENGTH)), escaped(one.slice(-FRAGMENT_LENGTH))]),
    );
    return matchesOf(this.#ends, text).flatMap((at) => this.#spellings.flatMap((one) => extentAt(text, at, one)));
  }

  /** From where on `text` could be a secret that is still to be finished; its length if it could not. */
  openFrom(text: string): number {
    const isOpen = (at: number): boolean =>
      this.#spellings.some((one) => one.length > text.length - at && one.startsWith(text.slice(at)));
    return matchesOf(this.#startPattern, text).find(isOpen) ?? text.length;
  }

  get #startPattern(): RegExp {
    this.#starts ??= anyOf(
      this.#spellings.flatMap((one) => [
        escaped(one.slice(0, START_LENGTH)),
        `${escaped(one.slice(0, 2))}$`,
        `${escaped(one.slice(0, 1))}$`,
      ]),
    );
    return this.#starts;
  }
}

/** As it is, in an address (encoders differ on `/`, on `=` and on letter case), in one inside another, in JSON and in HTML. */
function spellingsOf(secret: string): string[] {
  if (/^[\w.-]*$/.test(secret)) return [secret];
  const percent = (unsafe: RegExp): string =>
    secret.replace(unsafe, (text) => Array.from(new TextEncoder().encode(text), (byte) => `%${hex(byte)}`).join(""));
  const encoded = [/[^\w.-]+/g, /[^\w.~!*'()-]+/g, /[^\w.~-]+/g, /[^\w.~/-]+/g, /[^\w.~=-]+/g].map(percent);
  const json = JSON.stringify(secret).slice(1, -1);
  return [
    secret,
    ...encoded.flatMap((one) => [
      one,
      one.replace(/%../g, (code) => code.toLowerCase()),
      one.replaceAll("%20", "+"),
      one.replaceAll("%", "%25"),
    ]),
    // A query's `+` is read as a space, and then written as one.
    secret.replaceAll(" ", "+"),
    secret.replaceAll("+", " "),
    json,
    json.replaceAll("/", "\\/"),
    secret.replaceAll("&", "&amp;"),
  ];
}

/** How far `spelling` runs on from its first characters at `at`, or back from its last ones there. */
function extentAt(text: string, at: number, spelling: string): Range[] {
  const length = Math.min(FRAGMENT_LENGTH, spelling.length);
  const found = text.slice(at, at + length);
  if (found.length < length) return [];
  let [start, end] = [at, at + length];
  const tailAt = spelling.length - length;
  if (spelling.startsWith(found)) while (end - at < spelling.length && text[end] === spelling[end - at]) end++;
  else if (!spelling.endsWith(found)) return [];
  else while (at - start < tailAt && text[start - 1] === spelling[tailAt - (at - start) - 1]) start--;
  return [[start, end]];
}

/** Every position at which `pattern` matches, overlaps included. */
function matchesOf(pattern: RegExp, text: string): number[] {
  const positions: number[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    positions.push(match.index);
    pattern.lastIndex = match.index + 1;
  }
  return positions;
}

function anyOf(patterns: readonly string[]): RegExp {
  return new RegExp([...new Set(patterns)].join("|"), "g");
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function hex(byte: number): string {
  return byte.toString(16).toUpperCase().padStart(2, "0");
}
