import {
  findersOf,
  MIN_SECRET_LENGTH,
  REDACTED,
  redactRanges,
  type Secrets,
  secretRanges,
} from "../../contract/redact.ts";
import type { SecretFinder } from "../../contract/secret-finder.ts";

/** A delta that merely ends like the start of a key ("s", "sk") is not worth delaying. */
const SHOWN_PREFIX_LENGTH = 3;

/** Removes secrets from streamed text, where one may arrive in several pieces, or never be finished. */
export class DeltaRedactor {
  readonly #secrets: Secrets;
  readonly #finders: readonly SecretFinder[];
  /** The end of the text so far, when it could be the start of a secret. */
  #carry = "";
  /** How much of `#carry` has already been passed on. */
  #shown = 0;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
    this.#finders = findersOf(secrets);
  }

  push(delta: string): string {
    const text = this.#carry + delta;
    const shown = this.#shown;
    if (!this.#finders.some((finder) => finder.mayStartIn(text))) {
      this.#carry = "";
      this.#shown = 0;
      return text.slice(shown);
    }
    let open = this.#openFrom(text, 0);
    const ranges = secretRanges(text, this.#secrets).filter(([start, end]) => {
      if (start >= open) return false;
      // What looked like the start of another is the end of this one.
      if (end > open) open = this.#openFrom(text, end);
      return true;
    });
    const isHeld = text.length - open > SHOWN_PREFIX_LENGTH;
    const end = isHeld ? Math.max(shown, open) : text.length;
    this.#carry = text.slice(open);
    this.#shown = end - open;
    return redactRanges(text.slice(0, end), ranges, shown);
  }

  /** What was held back, unless it is enough of a secret to be one that was cut off. The secret may still go on. */
  flush(): string {
    const rest = this.#carry.slice(this.#shown);
    this.#shown = this.#carry.length;
    return rest && this.#carry.length >= MIN_SECRET_LENGTH ? REDACTED : rest;
  }

  #openFrom(text: string, from: number): number {
    return from + Math.min(...this.#finders.map((finder) => finder.openFrom(text.slice(from))));
  }
}

/** As `redactSecrets`, for text that may end inside a secret. */
export function redactCutText(text: string, secrets: Secrets): string {
  const redactor = new DeltaRedactor(secrets);
  return redactor.push(text) + redactor.flush();
}
