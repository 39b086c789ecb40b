import type { AgentRuntime } from "@understudy/core";
import { effortLevels } from "@understudy/core/effort";
import { strictSchema } from "@understudy/core/internal";
import type { HttpRuntimeOptions } from "@understudy/runtime-openai-compat";
import {
  defineHttpRuntime,
  OPENAI_CONVENTIONS,
  PRESETS,
  type Service,
  type WireFormat,
} from "@understudy/runtime-openai-compat/internal";
import { ResponsesDecoder } from "./decoder.ts";
import { responsesBody, roundItems } from "./request.ts";

/** OpenAI's Responses API, with the key in `OPENAI_API_KEY`. `baseUrl` includes `/v1`. Nothing is stored at OpenAI. */
export function openaiApi(options: HttpRuntimeOptions = {}): AgentRuntime {
  const format: WireFormat = {
    ...OPENAI_CONVENTIONS,
    baseUrlSuffix: /\/(?:responses|chat\/completions)$/i,
    request: (conversation) => ({ path: "/responses", body: responsesBody(conversation) }),
    conversationField: "input",
    roundItems,
    optionalFields: {
      // Summaries need a verified organisation, and only a reasoning model has reasoning to include.
      "reasoning.summary": /reasoning.summar/i,
      include: /encrypted.content/i,
      effort: /reasoning/i,
      output: /text\.format|response.format|json.schema/i,
    },
    enforcedSchema: strictSchema,
    decoder: (reply) => new ResponsesDecoder(reply),
  };
  const service: Service = { ...PRESETS.openai, provider: "openai", efforts: (model) => effortLevels("codex", model) };
  return defineHttpRuntime("openai_api", service, format, options);
}
