import type { Round, WireFormat } from "./wire-format.ts";

const CLOSING = Buffer.from("]}");

/** A turn's request bodies. Every one repeats all the tool rounds so far, so each round is serialised only once. */
export class RequestBody {
  readonly #format: WireFormat;
  #rounds = Buffer.alloc(0);

  constructor(format: WireFormat) {
    this.#format = format;
  }

  addRound(round: Round): void {
    const items = this.#format.roundItems(round).map((item) => `,${JSON.stringify(item)}`);
    this.#rounds = Buffer.concat([this.#rounds, Buffer.from(items.join(""))]);
  }

  /** `opening` as JSON, with the rounds at the end of its conversation, which always holds the prompt. */
  encode(opening: object): Buffer {
    const field = this.#format.conversationField;
    const { [field]: conversation, ...rest } = opening as Record<string, unknown>;
    const unclosed = JSON.stringify({ ...rest, [field]: conversation }).slice(0, -CLOSING.length);
    return Buffer.concat([Buffer.from(unclosed), this.#rounds, CLOSING]);
  }
}
