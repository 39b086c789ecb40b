import type { Effort, JsonSchema, Message, ModelInfo } from "@understudy/core";
import type { Reply, RequestedCall } from "./reply.ts";

/** One API's spelling of the same exchange. It is pure: the transport and the loop do the rest. */
export interface WireFormat {
  /** What people leave on the end of a base URL, and the paths here add again. */
  readonly baseUrlSuffix: RegExp;
  headers(apiKey: string | undefined): Record<string, string>;
  /** The request before any tool round. */
  request(conversation: Conversation): { readonly path: string; readonly body: object };
  /** The field of `body` that lists the conversation, and so takes each round's items. */
  readonly conversationField: string;
  roundItems(round: Round): object[];
  /** The fields that a request can do without, by name, each with the wording of an error that rejects it. */
  readonly optionalFields: Readonly<Record<string, RegExp>>;
  /** The schema in the form that the API enforces, or `undefined` when the prompt has to ask for it. */
  enforcedSchema(schema: JsonSchema, hasTools: boolean): JsonSchema | undefined;
  /** The server may enforce a schema without showing it to the model, or ignore it. */
  readonly mayHideSchema?: boolean;
  /** Reads one reply's events into `reply`. */
  decoder(reply: Reply): ReplyDecoder;
  modelsPath(cursor: string | undefined): string;
  readModels(page: unknown): { readonly models: ListedModel[]; readonly cursor?: string | undefined };
}

export type ListedModel = Pick<ModelInfo, "id" | "label" | "efforts" | "contextTokens">;

export interface ReplyDecoder {
  read(event: Record<string, unknown>): void;
  /** Called once, after the last event. */
  finish(): DecodedCalls;
}

export interface DecodedCalls {
  readonly calls: readonly RequestedCall[];
  /** The reply in the API's own shape, signatures included, to send back with the calls' results. */
  readonly echo: readonly object[];
}

/** What to send. An optional field that the model has rejected is `undefined`, or is named in `omitted`. */
export interface Conversation {
  readonly model: string | undefined;
  readonly system: string | undefined;
  readonly history: readonly Message[];
  readonly prompt: string;
  readonly images: readonly { readonly mediaType: string; readonly base64: string }[];
  readonly tools: readonly { readonly name: string; readonly description: string; readonly schema: JsonSchema }[];
  readonly effort: Effort | undefined;
  readonly outputSchema: JsonSchema | undefined;
  readonly maxOutputTokens: number | undefined;
  /** A later request will start with this one, so an API that caches only on request should be asked to. */
  readonly isPrefixReused: boolean;
  /** The token with which the API carries on a reply that it left unfinished. */
  readonly continuation: string | undefined;
  readonly omitted: ReadonlySet<string>;
}

export interface Round {
  readonly echo: readonly object[];
  /** In the order of the calls. */
  readonly results: readonly CallResult[];
  /** What the user has said while the calls ran. */
  readonly steering?: string | undefined;
}

export interface CallResult {
  readonly call: RequestedCall;
  readonly output: string;
  readonly isError: boolean;
}
