import type { Reply } from "../turn/reply.ts";

const OPEN = "<think>";
const CLOSE = "</think>";

/** Parts a leading `<think>` block from the answer. MiniMax, and many open models, put their reasoning in the content. */
export class ThinkTags {
  /** What came before the answer, as it came. MiniMax wants it back. */
  preamble = "";
  readonly #reply: Reply;
  #state: "start" | "thinking" | "after" | "answer" = "start";
  /** Text that may be the first half of a tag. */
  #held = "";

  constructor(reply: Reply) {
    this.#reply = reply;
  }

  add(content: string): void {
    if (this.#state === "answer") this.#reply.addText(content);
    else if (this.#state === "start") this.#readStart(content);
    else if (this.#state === "thinking") this.#readThinking(content);
    else this.#readAfter(content);
  }

  flush(): void {
    if (this.#state === "start") this.#startAnswer("");
    else this.#reply.addReasoning(this.#held);
  }

  #readStart(content: string): void {
    const text = this.#held + content;
    const trimmed = text.trimStart();
    if (!OPEN.startsWith(trimmed.slice(0, OPEN.length))) {
      this.#startAnswer(content);
      return;
    }
    this.preamble += text.slice(0, text.length - trimmed.length);
    this.#held = trimmed.length < OPEN.length ? trimmed : "";
    if (trimmed.length < OPEN.length) return;
    this.preamble += OPEN;
    this.#state = "thinking";
    this.#readThinking(trimmed.slice(OPEN.length));
  }

  #readThinking(content: string): void {
    const text = this.#held + content;
    const end = text.indexOf(CLOSE);
    const lastBracket = text.lastIndexOf("<");
    const mayBeTag = lastBracket !== -1 && CLOSE.startsWith(text.slice(lastBracket));
    const thought = text.slice(0, end !== -1 ? end : mayBeTag ? lastBracket : undefined);
    this.#reply.addReasoning(thought);
    this.preamble += thought;
    this.#held = end === -1 ? text.slice(thought.length) : "";
    if (end === -1) return;
    this.preamble += CLOSE;
    this.#state = "after";
    this.#readAfter(text.slice(end + CLOSE.length));
  }

  #readAfter(content: string): void {
    const answer = content.trimStart();
    this.preamble += content.slice(0, content.length - answer.length);
    if (answer) this.#state = "answer";
    this.#reply.addText(answer);
  }

  /** There was no block, so everything held so far is the answer. */
  #startAnswer(content: string): void {
    this.#reply.addText(this.preamble + this.#held + content);
    this.preamble = "";
    this.#held = "";
    this.#state = "answer";
  }
}
