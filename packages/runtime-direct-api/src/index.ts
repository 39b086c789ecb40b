export type { HttpRuntimeOptions } from "@understudy/runtime-openai-compat";
export { anthropicApi } from "./anthropic/anthropic-api.ts";
export { geminiApi } from "./gemini/gemini-api.ts";
export { openaiApi } from "./openai/openai-api.ts";
