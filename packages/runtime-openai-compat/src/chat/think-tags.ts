import type { Reply } from "../turn/reply.ts";

const OPENING_TAGS = ["<think>", "<thinking>", "<thought>", "<seed:think>"];
/** Where the chat template opens the block, only its end is in the content. In a sentence, it is just mentioned. */
const LONE_CLOSING_TAG = /(?<=^|\n)<\/think>|(?<![`"' ])<\/think>(?![`"' ])/;
const PROSE = /[.,?。，]|\w \w{1,20} \w/;

/** Parts a leading `<think>` block from the answer. MiniMax, and many open models, put their reasoning in the content. */
export class ThinkTags {
  /** What came before the answer, as it came. MiniMax wants it back. */
  preamble = "";
  readonly #reply: Reply;
  #state: "start" | "thinking" | "after" | "answer" = "start";
  /** Text that may be the first half of a tag. */
  #held = "";
  #closingTag = "";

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
    if (this.#closingTag === "") this.#partUnopenedBlock();
  }

  #readStart(content: string): void {
    const text = this.#held + content;
    const trimmed = text.trimStart();
    const opening = OPENING_TAGS.find((tag) => tag.startsWith(trimmed.slice(0, tag.length)));
    if (opening === undefined) {
      this.#startAnswer(content);
      return;
    }
    this.preamble += text.slice(0, text.length - trimmed.length);
    this.#held = trimmed.length < opening.length ? trimmed : "";
    if (trimmed.length < opening.length) return;
    this.preamble += opening;
    this.#closingTag = opening.replace("<", "</");
    this.#state = "thinking";
    this.#readThinking(trimmed.slice(opening.length));
  }

  #readThinking(content: string): void {
    const text = this.#held + content;
    const end = text.indexOf(this.#closingTag);
    const lastBracket = text.lastIndexOf("<");
    const mayBeTag = lastBracket !== -1 && this.#closingTag.startsWith(text.slice(lastBracket));
    const thought = text.slice(0, end !== -1 ? end : mayBeTag ? lastBracket : undefined);
    this.#reply.addReasoning(thought);
    this.preamble += thought;
    this.#held = end === -1 ? text.slice(thought.length) : "";
    if (end === -1) return;
    this.preamble += this.#closingTag;
    this.#state = "after";
    this.#readAfter(text.slice(end + this.#closingTag.length));
  }

  #readAfter(content: string): void {
    const answer = content.trimStart();
    this.preamble += content.slice(0, content.length - answer.length);
    if (answer) this.#state = "answer";
    this.#reply.addText(answer);
  }

  #partUnopenedBlock(): void {
    const { text } = this.#reply;
    const tag = text.includes("</think>") ? LONE_CLOSING_TAG.exec(text) : null;
    const thought = text.slice(0, tag?.index ?? 0);
    if (!tag || !PROSE.test(thought) || thought.includes("<think>") || thought.split("```").length % 2 === 0) return;
    this.#reply.withdrawText();
    this.#reply.addReasoning(thought);
    this.preamble = thought + tag[0];
    this.#readAfter(text.slice(this.preamble.length));
  }

  /** There was no block, so everything held so far is the answer. */
  #startAnswer(content: string): void {
    this.#reply.addText(this.preamble + this.#held + content);
    this.preamble = "";
    this.#held = "";
    this.#state = "answer";
  }
}
