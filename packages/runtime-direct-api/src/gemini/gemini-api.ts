import type { AgentRuntime } from "@understudy/core";
import { countOf, recordOf, recordsOf, textOf } from "@understudy/core/internal";
import type { HttpRuntimeOptions } from "@understudy/runtime-openai-compat";
import {
  defineHttpRuntime,
  type ListedModel,
  type Service,
  type WireFormat,
} from "@understudy/runtime-openai-compat/internal";
import { GenerateContentDecoder } from "./decoder.ts";
import { generateContentBody, roundContents } from "./request.ts";

const SERVICE: Service = {
  provider: "gemini",
  baseUrl: "https://generativelanguage.googleapis.com",
  defaultModel: "gemini-3.8-flash",
  families: ["gemini", "gemma"],
  efforts: () => ["low", "medium", "high"],
};

const FORMAT: WireFormat = {
  baseUrlSuffix: /\/v1beta(?:\/models)?$/i,
  headers: (apiKey): Record<string, string> => (apiKey ? { "x-goog-api-key": apiKey } : {}),
  request: (conversation) => ({
    path: `/v1beta/models/${encodeURIComponent(bareId(conversation.model ?? ""))}:streamGenerateContent?alt=sse`,
    body: generateContentBody(conversation),
  }),
  conversationField: "contents",
  roundItems: roundContents,
  optionalFields: { effort: /thinking/i, output: /response.?(?:json.?)?schema|response.?mime|json mode/i },
  // Models before Gemini 3 refuse a response schema beside function calling.
  enforcedSchema: (schema, hasTools) => (hasTools ? undefined : schema),
  decoder: (reply) => new GenerateContentDecoder(reply),
  modelsPath: (cursor) => `/v1beta/models?pageSize=1000${cursor ? `&pageToken=${encodeURIComponent(cursor)}` : ""}`,
  readModels(document) {
    const page = recordOf(document);
    return { models: recordsOf(page.models).flatMap(modelOf), cursor: textOf(page.nextPageToken) };
  },
};

/** Google's Gemini API, with the key in `GEMINI_API_KEY` or `GOOGLE_API_KEY`. `baseUrl` has no `/v1beta`. */
export function geminiApi(options: HttpRuntimeOptions = {}): AgentRuntime {
  return defineHttpRuntime("gemini_api", SERVICE, FORMAT, options);
}

function bareId(name: string): string {
  return name.replace(/^models\//, "");
}

function modelOf(model: Record<string, unknown>): ListedModel[] {
  const name = textOf(model.name);
  const methods = model.supportedGenerationMethods;
  if (!name || (Array.isArray(methods) && !methods.includes("generateContent"))) return [];
  const efforts = model.thinking === false ? [] : undefined;
  return [
    { id: bareId(name), label: textOf(model.displayName), contextTokens: countOf(model.inputTokenLimit), efforts },
  ];
}
