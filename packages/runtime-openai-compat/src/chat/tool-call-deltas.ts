import { randomUUID } from "node:crypto";
import { isRecord, recordOf, textOf } from "@understudy/core/internal";

export interface StreamedCall {
  readonly id: string;
  name: string;
  arguments: string;
  /** Gemini's thought signature, which must go back with the call. */
  extraContent?: unknown;
  /** The last fragment could have been the end of the arguments. */
  mayBeWhole?: boolean;
}

/** Joins fragments into calls. Gemini sends no `index`, Ollama has sent 0 for every call, and some send no `id`. */
export class ToolCallDeltas {
  readonly calls: StreamedCall[] = [];
  readonly #byId = new Map<string, StreamedCall>();
  readonly #byIndex = new Map<number, StreamedCall>();

  add(delta: Record<string, unknown>): void {
    const { name, arguments: given } = recordOf(delta.function);
    const fragment = isRecord(given) ? JSON.stringify(given) : (textOf(given) ?? "");
    const id = textOf(delta.id);
    const index = typeof delta.index === "number" ? delta.index : undefined;

    let call = this.#continued(id, index);
    const startsAnother = call?.mayBeWhole && textOf(name) && fragment.startsWith("{");
    if (!call || startsAnother) call = this.#start(id);
    if (index !== undefined) this.#byIndex.set(index, call);
    call.name ||= textOf(name) ?? "";
    call.arguments += fragment;
    call.extraContent ??= delta.extra_content;
    if (fragment) call.mayBeWhole = fragment.trimEnd().endsWith("}");
  }

  #continued(id: string | undefined, index: number | undefined): StreamedCall | undefined {
    const indexed = index === undefined ? undefined : this.#byIndex.get(index);
    if (id !== undefined) return index === undefined || indexed ? this.#byId.get(id) : undefined;
    return index === undefined ? this.calls.at(-1) : indexed;
  }

  #start(given: string | undefined): StreamedCall {
    // An invented id is nine letters and digits, the only form that some Mistral models accept.
    const id = given === undefined || this.#byId.has(given) ? `c${randomUUID().slice(0, 8)}` : given;
    const call = { id, name: "", arguments: "" };
    this.calls.push(call);
    if (given !== undefined) this.#byId.set(given, call);
    return call;
  }
}
