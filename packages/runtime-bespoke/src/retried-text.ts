import type { TurnEvent, TurnResult } from "@understudy/core";
import type { Report } from "@understudy/runtime-cli-generic/internal";

/**
 * Gemini CLI 0.72.0 and Grok 1.0.41 retry a broken stream without a word, and print the new text straight after the
 * abandoned text. Their session files hold only the message that was kept, so the answer is checked against those.
 */
export class RetriedText {
  /** For the decoder, so that this knows which part holds the answer. */
  readonly report: Report;
  readonly #emit: Report["emit"];
  #partId: string | undefined;

  constructor(report: Report) {
    this.#emit = report.emit;
    const { retrying, responding, fail, finished } = report;
    const emit = (event: TurnEvent): void => {
      if (event.type === "text-delta") this.#partId = event.partId;
      report.emit(event);
    };
    this.report = { emit, retrying, responding, fail, finished };
  }

  /** The result without the abandoned text, which is withdrawn from the stream too. */
  mend(result: TurnResult, kept: string | undefined): TurnResult {
    // A CLI may trim what it stores.
    const ending = kept?.trim();
    const streamed = result.text.trim();
    if (!kept || !ending || ending === streamed || !streamed.endsWith(ending) || this.#partId === undefined)
      return result;
    this.#emit({ type: "text-discard", partIds: [this.#partId] });
    this.#emit({ type: "text-delta", text: kept, partId: `${this.#partId}-kept` });
    return { ...result, text: kept };
  }
}
