import type { ErrorKind } from "@understudy/core";
import { recordsOf, shortenFields, sizeOf, stringOf } from "@understudy/core/internal";

const MAX_ROWS = 50_000;
const MAX_CHARACTERS = 8_000_000;
/** What a session keeps of a message, and what is worth keeping of a call. */
const MESSAGE_CHARACTERS = 50_000;
const CALL_CHARACTERS = 8000;

/** What happened in a conversation, in the same words for every vendor. */
export type Step =
  | { readonly type: "prompt" | "steering" | "summary" | "answer" | "remark"; readonly text: string }
  | { readonly type: "call"; readonly id: string; readonly name: string; readonly input: unknown }
  | { readonly type: "result"; readonly id: string; readonly output: string; readonly isError: boolean }
  | { readonly type: "stop"; readonly kind: ErrorKind; readonly retryAt?: number | undefined };

export interface Row {
  readonly steps: readonly Step[];
  /** The key of the row before, in a transcript that branches. */
  readonly parent?: string | undefined;
}

/** The latest rows of a transcript of any length, shortened, in the order in which their keys were first set. */
export class StepLog {
  readonly #rows = new Map<string, Row>();
  /** One iterator for all evictions: a new one would pass over every deleted entry again. */
  readonly #oldest = this.#rows.entries();
  #characters = 0;
  /** The latest summary among the rows that no longer fit, or else the first prompt. */
  opening: Step | undefined;
  hasDropped = false;

  get rows(): ReadonlyMap<string, Row> {
    return this.#rows;
  }

  set(key: string, { steps, parent }: Row): void {
    const short = steps.map((step) => shortenFields(step, "text" in step ? MESSAGE_CHARACTERS : CALL_CHARACTERS));
    // A copy, since a slice of a string keeps the whole of it in memory.
    const row = { parent, steps: JSON.parse(JSON.stringify(short)) as Step[] };
    this.#characters += sizeOf(row) - sizeOf(this.#rows.get(key));
    this.#rows.set(key, row);
    while (this.#rows.size > 1 && (this.#rows.size > MAX_ROWS || this.#characters > MAX_CHARACTERS)) {
      const [oldest = "", dropped] = this.#oldest.next().value ?? [];
      for (const step of dropped?.steps ?? []) {
        if (step.type === "summary" || (step.type === "prompt" && !this.opening)) this.opening = step;
      }
      this.hasDropped = true;
      this.delete(oldest);
    }
  }

  delete(key: string): void {
    this.#characters -= sizeOf(this.#rows.get(key));
    this.#rows.delete(key);
  }

  /** Removes this row and all that follow, and returns their steps. */
  cutFrom(key: string): Step[] {
    const keys = [...this.#rows.keys()];
    return (this.#rows.has(key) ? keys.slice(keys.indexOf(key)) : []).flatMap((later) => {
      const steps = this.#rows.get(later)?.steps ?? [];
      this.delete(later);
      return steps;
    });
  }

  steps(): Step[] {
    return [...this.#rows.values()].flatMap(({ steps }) => steps);
  }
}

/** The texts of a message, which is a string or a list of parts. */
export function textsOf(content: unknown): string[] {
  if (typeof content === "string") return content.trim() ? [content] : [];
  return recordsOf(content).flatMap((part) => {
    const isImage = /image/.test(stringOf(part.type) ?? "") || part.inlineData !== undefined;
    return isImage ? "[An image, which was not carried over.]" : part.thought ? [] : textsOf(stringOf(part.text));
  });
}

export function said(type: Extract<Step, { text: string }>["type"], texts: readonly string[]): Step[] {
  return texts.length > 0 ? [{ type, text: texts.join("\n") }] : [];
}
