/** An error says what is wrong early on; patterns, some of them the user's, are run on no more than this. */
const MAX_CHARACTERS = 16_000;
/** How much of its surroundings a phrase must share with the request to count as a quotation from it. */
const CONTEXT_CHARACTERS = 8;
const QUOTE_MARK = /["'`‘“]/;

/** Searches an error's text, leaving out what it only quotes from the request. */
export class VendorWords {
  readonly #text: string;
  readonly #sent: () => string;
  #lowerCaseSent: string | undefined;

  constructor(text: string, sent: () => string = () => "") {
    this.#text = text.slice(0, MAX_CHARACTERS).replace(/ {2,}/g, " ");
    this.#sent = sent;
  }

  has(pattern: RegExp): boolean {
    return pattern.test(this.#text);
  }

  /** The first match that is the vendor's own. With `isStrict`, it is not once the request has the same words. */
  find(pattern: RegExp, isStrict: boolean): RegExpExecArray | undefined {
    if (!this.has(pattern)) return undefined;
    for (const match of this.#text.matchAll(new RegExp(pattern, `${pattern.flags}g`))) {
      if (!this.wasSent(match[0]) || !(isStrict || this.#isQuoted(match))) return match;
    }
    return undefined;
  }

  wasSent(phrase: string): boolean {
    this.#lowerCaseSent ??= this.#sent().toLowerCase();
    return this.#lowerCaseSent.includes(phrase.toLowerCase());
  }

  #isQuoted({ index, 0: phrase }: RegExpExecArray): boolean {
    const end = index + phrase.length;
    const widened = [
      this.#text.slice(Math.max(0, index - CONTEXT_CHARACTERS), end),
      this.#text.slice(index, end + CONTEXT_CHARACTERS),
    ];
    return (
      QUOTE_MARK.test(this.#text.charAt(index - 1)) ||
      widened.some((text) => text.length === phrase.length + CONTEXT_CHARACTERS && this.wasSent(text))
    );
  }
}
