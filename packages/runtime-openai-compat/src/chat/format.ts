import { strictSchema } from "@understudy/core/internal";
import type { WireFormat } from "../turn/wire-format.ts";
import { ChatDecoder } from "./decoder.ts";
import { OPENAI_CONVENTIONS } from "./openai-conventions.ts";
import type { ChatQuirks } from "./quirks.ts";
import { chatBody, roundMessages } from "./request.ts";

export function chatFormat(quirks: ChatQuirks): WireFormat {
  return {
    ...OPENAI_CONVENTIONS,
    baseUrlSuffix: /\/chat\/completions$/i,
    request: (conversation) => ({ path: "/chat/completions", body: chatBody(conversation, quirks) }),
    conversationField: "messages",
    roundItems: (round) => roundMessages(round, quirks),
    optionalFields: {
      // From GPT-5.5 the default effort is refused too, so leaving the field out is not enough.
      reasoning_with_tools: /function tools with reasoning_effort/i,
      // OpenAI's reasoning models, wherever they are hosted, as on Azure.
      max_tokens: /max_tokens.{0,100}max_completion_tokens/,
      cache_control: /cache_control/,
      effort: /reasoning.?effort|does not support thinking/i,
      output: /response.?format|json.?schema|grammar/i,
      stream_options: /stream_options|include_usage/,
    },
    enforcedSchema(schema, hasTools) {
      if (quirks.lacksSchemaOutput || (hasTools && !quirks.schemaWithTools)) return undefined;
      return strictSchema(schema) ?? (quirks.anySchema ? schema : undefined);
    },
    mayHideSchema: true,
    decoder: (reply) => new ChatDecoder(reply, quirks),
  };
}
