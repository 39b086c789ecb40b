import { AgentError } from "@understudy/core";

export interface OutputLimits {
  readonly lineCharacters: number;
  /** For each of stdout and stderr. */
  readonly totalCharacters: number;
}

/** One line may hold a whole file or a base64 image. The total is below V8's longest string, so any answer fits in one. */
export const OUTPUT_LIMITS: OutputLimits = { lineCharacters: 64 * 2 ** 20, totalCharacters: 500e6 };

/** Cuts text into lines as it arrives, in time linear in its length however it was split. */
export class LineSplitter {
  readonly #limits: OutputLimits;
  #unfinished = "";
  #total = 0;

  constructor(limits: OutputLimits) {
    this.#limits = limits;
  }

  /** The lines that `text` completes, without their line ends. Throws `protocol` past a limit. */
  push(text: string): string[] {
    const { lineCharacters, totalCharacters } = this.#limits;
    this.#total += text.length;
    if (this.#total > totalCharacters) throw tooMuch(`more than ${totalCharacters} characters`);

    const lines = text.split("\n");
    lines[0] = this.#unfinished + lines[0];
    if (lines.some((line) => line.length > lineCharacters)) {
      throw tooMuch(`a line of more than ${lineCharacters} characters`);
    }
    this.#unfinished = lines.pop() ?? "";
    return lines.map(withoutCarriageReturn);
  }

  /** The last line, when the text did not end with a line break. */
  flush(): string[] {
    const last = this.#unfinished;
    this.#unfinished = "";
    return last === "" ? [] : [withoutCarriageReturn(last)];
  }
}

function withoutCarriageReturn(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}

function tooMuch(what: string): AgentError {
  const message = `The CLI printed ${what}, which is the limit, and was stopped. Ask it for less output at a time.`;
  return new AgentError({ kind: "protocol", scope: "request", message, sideEffects: true });
}
