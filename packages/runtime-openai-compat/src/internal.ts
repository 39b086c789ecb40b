// For sibling packages. Nothing here is covered by the compatibility promise.
export { OPENAI_CONVENTIONS } from "./chat/openai-conventions.ts";
export { PRESETS } from "./presets.ts";
export { defineHttpRuntime } from "./runtime/define-http-runtime.ts";
export type { Service } from "./runtime/service.ts";
export type { Reply, RequestedCall, Stop } from "./turn/reply.ts";
export type { Conversation, DecodedCalls, ListedModel, ReplyDecoder, Round, WireFormat } from "./turn/wire-format.ts";
