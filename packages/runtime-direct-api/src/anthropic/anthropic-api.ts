import { type AgentRuntime, EFFORTS, type JsonSchema } from "@understudy/core";
import { effortLevels } from "@understudy/core/effort";
import { countOf, recordOf, recordsOf, strictSchema, textOf } from "@understudy/core/internal";
import type { HttpRuntimeOptions } from "@understudy/runtime-openai-compat";
import {
  defineHttpRuntime,
  type ListedModel,
  type Service,
  type WireFormat,
} from "@understudy/runtime-openai-compat/internal";
import { MessagesDecoder } from "./decoder.ts";
import { messagesBody, roundMessages } from "./request.ts";

const SERVICE: Service = {
  provider: "anthropic",
  baseUrl: "https://api.anthropic.com",
  defaultModel: "claude-sonnet-5-6",
  families: ["claude"],
  efforts: (model) => effortLevels("claude", model),
};

/** Structured outputs reject these constraints. */
const UNENFORCED = /"(?:m(?:in|ax)(?:imum|Length|Items)|exclusiveM(?:in|ax)imum|multipleOf)":[-\d]/;

const FORMAT: WireFormat = {
  baseUrlSuffix: /\/v1(?:\/messages)?$/i,
  headers: (apiKey) => ({ "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) }),
  request: (conversation) => ({ path: "/v1/messages", body: messagesBody(conversation) }),
  conversationField: "messages",
  roundItems: roundMessages,
  optionalFields: {
    cache_control: /cache_control/,
    effort: /effort|output_config: /i,
    output: /output_config|output.format|structured output|schema/i,
  },
  enforcedSchema: (schema: JsonSchema) => (UNENFORCED.test(JSON.stringify(schema)) ? undefined : strictSchema(schema)),
  decoder: (reply) => new MessagesDecoder(reply),
  modelsPath: (cursor) => `/v1/models?limit=1000${cursor ? `&after_id=${encodeURIComponent(cursor)}` : ""}`,
  readModels(document) {
    const page = recordOf(document);
    return { models: recordsOf(page.data).flatMap(modelOf), cursor: page.has_more ? textOf(page.last_id) : undefined };
  },
};

/** Anthropic's Messages API, with the key in `ANTHROPIC_API_KEY`. `baseUrl` has no `/v1`. */
export function anthropicApi(options: HttpRuntimeOptions = {}): AgentRuntime {
  return defineHttpRuntime("anthropic_api", SERVICE, FORMAT, options);
}

function modelOf(model: Record<string, unknown>): ListedModel[] {
  const id = textOf(model.id);
  const { effort } = recordOf(model.capabilities);
  const efforts = effort ? EFFORTS.filter((level) => recordOf(recordOf(effort)[level]).supported === true) : undefined;
  return id ? [{ id, label: textOf(model.display_name), contextTokens: countOf(model.max_input_tokens), efforts }] : [];
}
