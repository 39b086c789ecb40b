import type { Usage } from "@understudy/core";
import { recordsOf } from "@understudy/core/internal";

export type Json = Readonly<Record<string, unknown>>;

export interface OfferedTool {
  readonly name: string;
  /** The JSON Schema of its input. */
  readonly parameters: unknown;
  /** Responses only: it takes free text, or belongs to a group. */
  readonly custom?: boolean;
  readonly namespace?: string | undefined;
}

/** What a request body says, in the order it says it. */
export interface Conversation {
  readonly turns: readonly { readonly role: string; readonly texts: readonly string[] }[];
  readonly tools: readonly OfferedTool[];
  readonly toolResults: readonly string[];
}

export interface WireCall {
  readonly name: string;
  readonly input: unknown;
  readonly namespace?: string | undefined;
}

export interface Answer {
  readonly id: string;
  readonly model: string;
  readonly reasoning: string | undefined;
  readonly chunks: readonly string[];
  readonly calls: readonly (WireCall & { readonly id: string })[];
  readonly usage: Required<Usage>;
  readonly stop: "length" | "refusal" | undefined;
}

/** A stream's events, split where a fault may take the place of the rest. */
export interface Stream {
  readonly content: readonly string[];
  readonly closing: readonly string[];
}

/** One protocol, from the server's side. */
export interface Wire {
  read(body: Json): Conversation;
  stream(answer: Answer): Stream;
  /** The body for a request that did not ask for a stream. */
  whole(answer: Answer): Json;
  /** The event that carries an error body inside a stream. */
  streamError(body: Json): string;
}

export function dataEvent(data: Json): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function namedEvent(type: string, data: Json = {}): string {
  return `event: ${type}\n${dataEvent({ type, ...data })}`;
}

/** The texts of content that is either a string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  return recordsOf(content).flatMap((block) => (typeof block.text === "string" ? [block.text] : []));
}

/** Arguments arrive in pieces from a real model, so they do here too. */
export function argumentPieces(input: unknown): string[] {
  const json = JSON.stringify(input);
  return [json.slice(0, 1), json.slice(1)];
}
