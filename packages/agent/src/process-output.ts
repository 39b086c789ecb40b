import { stripVTControlCharacters } from "node:util";
import { redactMessage, truncate } from "@understudy/core/internal";

const MAX_LINE_LENGTH = 8192;
const KEPT_LINES = 6;

/** A line of an installer or a sign-in, without anything that would steer a terminal. */
export function plainLine(line: string): string {
  return stripVTControlCharacters(truncate(line, MAX_LINE_LENGTH))
    .replace(/\p{Cc}/gu, " ")
    .trim();
}

/** The last few lines of a program, which is where it says why it failed. */
export class OutputTail {
  #lines: string[] = [];

  /** Returns the line as it is kept: with anything shaped like a key redacted. */
  add(line: string): string {
    const redacted = redactMessage(line);
    this.#lines = [...this.#lines.slice(1 - KEPT_LINES), redacted];
    return redacted;
  }

  toString(): string {
    return this.#lines.join("\n") || "it printed nothing.";
  }
}
