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
