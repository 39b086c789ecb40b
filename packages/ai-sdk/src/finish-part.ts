import type { JSONObject, LanguageModelV4StreamPart } from "@ai-sdk/provider";
import type { AgentResponse } from "@understudy/core";

export function finishPart(response: AgentResponse<unknown>): LanguageModelV4StreamPart {
  const { runtime, model, account, effort, costUsd, attempts, warnings } = response;
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens } = response.usage;
  const understudy = { runtime, model, account, effort, costUsd, attempts, warnings } as unknown as JSONObject;
  return {
    type: "finish",
    finishReason: { unified: "stop", raw: undefined },
    usage: {
      inputTokens: {
        total: inputTokens,
        noCache: inputTokens && inputTokens - (cacheReadTokens ?? 0) - (cacheWriteTokens ?? 0),
        cacheRead: cacheReadTokens,
        cacheWrite: cacheWriteTokens,
      },
      outputTokens: {
        total: outputTokens,
        text: outputTokens && outputTokens - (reasoningTokens ?? 0),
        reasoning: reasoningTokens,
      },
    },
    providerMetadata: { understudy },
  };
}
