import { REDACTED } from "../../contract/redact.ts";

/** A delta that merely ends like the start of a key ("s", "sk") is not worth delaying. */
const SHOWN_PREFIX_LENGTH = 3;

/** Removes secrets from streamed text, where one may arrive in several pieces. */
export class DeltaRedactor {
  readonly #secrets: readonly string[];
  /** The end of the text so far, when it could be the start of a secret. */
  #carry = "";
  /** How much of `#carry` has already been passed on. */
  #shown = 0;

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
  }

  push(delta: string): string {
    let text = this.#carry + delta;
    let shown = this.#shown;
    for (const secret of this.#secrets) {
      const start = text.indexOf(secret);
      if (start === -1) continue;
      text = text.replaceAll(secret, REDACTED);
      shown = Math.min(shown, start);
    }
    const carryStart = this.#startOfOpenSecret(text);
    const isHeld = text.length - carryStart > SHOWN_PREFIX_LENGTH;
    const end = isHeld ? Math.max(shown, carryStart) : text.length;
    this.#carry = text.slice(carryStart);
    this.#shown = end - carryStart;
    return text.slice(shown, end);
  }

  /** What was held back and turned out to be no secret. */
  flush(): string {
    const rest = this.#carry.slice(this.#shown);
    this.#carry = "";
    this.#shown = 0;
    return rest;
  }

  #startOfOpenSecret(text: string): number {
    let earliest = text.length;
    for (const secret of this.#secrets) {
      const first = secret.charAt(0);
      let start = text.indexOf(first, text.length - secret.length + 1);
      while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(first, start + 1);
      if (start !== -1 && start < earliest) earliest = start;
    }
    return earliest;
  }
}
