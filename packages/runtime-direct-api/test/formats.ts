import type { AgentRuntime } from "@understudy/core";
import { anthropicApi, geminiApi, type HttpRuntimeOptions, openaiApi } from "@understudy/runtime-direct-api";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import type { ServerScript } from "@understudy/testing";
import { KEY, scripted } from "../../runtime-openai-compat/test/servers.ts";

export * from "../../runtime-openai-compat/test/servers.ts";

const FACTORIES = {
  anthropic: anthropicApi,
  responses: openaiApi,
  gemini: geminiApi,
  chat: (options: HttpRuntimeOptions) => openaiCompat({ preset: "openai", ...options }),
};

export type Format = keyof typeof FACTORIES;
export const FORMATS = Object.keys(FACTORIES) as Format[];

export function runtimeAt(format: Format, baseUrl: string, options?: HttpRuntimeOptions): AgentRuntime {
  return FACTORIES[format]({ apiKey: KEY, ...options, baseUrl });
}

/** A runtime of one wire format, and the scripted server behind it. */
export async function staged(format: Format, script: ServerScript, options?: HttpRuntimeOptions) {
  const server = await scripted(script);
  return { server, requests: server.requests, runtime: runtimeAt(format, server.url, options) };
}
