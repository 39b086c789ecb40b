import { parseJson } from "@understudy/core/internal";
import { recordOf, recordsOf, textOf } from "../turn/fields.ts";

const TEXT_FIELDS = ["content", "reasoning_content", "reasoning"];
/** Learning costs a second parse, so it stops on a server whose chunks keep differing, as OpenAI's padded ones do. */
const ALLOWED_MISSES = 4;

/** A parsed chunk, and the JSON on both sides of its text. */
interface Envelope {
  readonly before: string;
  readonly after: string;
  readonly chunk: unknown;
  readonly delta: Record<string, unknown>;
  readonly field: string;
}

/**
 * `JSON.parse` for one stream's chunks, where it is most of the cost. Most servers repeat a chunk byte for byte
 * around each piece of text, so only that text is parsed. A result is valid until the next call.
 */
export class ChunkParser {
  #envelope: Envelope | undefined;
  #credit = ALLOWED_MISSES;

  parse(json: string): unknown {
    const envelope = this.#envelope;
    const text = envelope && textInside(envelope, json);
    if (envelope && text !== undefined) {
      this.#credit++;
      envelope.delta[envelope.field] = text;
      return envelope.chunk;
    }
    const chunk = parseJson(json);
    if (this.#credit > 0) this.#envelope = envelopeOf(json, chunk);
    else this.#envelope = undefined;
    this.#credit--;
    return chunk;
  }
}

function textInside({ before, after }: Envelope, json: string): string | undefined {
  const end = json.length - after.length;
  // Comparing slices is several times faster than `startsWith`.
  if (json.slice(end) !== after || json.slice(0, before.length) !== before) return undefined;
  const value = parseJson(json.slice(before.length, end));
  return typeof value === "string" ? value : undefined;
}

function envelopeOf(json: string, chunk: unknown): Envelope | undefined {
  const original = deltaOf(chunk);
  const field = TEXT_FIELDS.find((name) => textOf(original[name]));
  if (!field) return undefined;
  const [key, value] = [`"${field}":`, JSON.stringify(original[field])];
  const start = json.indexOf(key + value);
  if (start === -1) return undefined;
  const [before, after] = [json.slice(0, start + key.length), json.slice(start + key.length + value.length)];
  // With the gap emptied, the field must be empty. That proves the gap is this field, and not a namesake elsewhere.
  const emptied = parseJson(`${before}""${after}`);
  const delta = deltaOf(emptied);
  return delta[field] === "" ? { before, after, chunk: emptied, delta, field } : undefined;
}

function deltaOf(chunk: unknown): Record<string, unknown> {
  return recordOf(recordsOf(recordOf(chunk).choices)[0]?.delta);
}
