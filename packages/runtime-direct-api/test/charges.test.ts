import { anthropicApi, geminiApi, openaiApi } from "@understudy/runtime-direct-api";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { expect, test } from "vitest";
import { KEY, scripted } from "../../runtime-openai-compat/test/servers.ts";

const chat = (preset) => (options) => openaiCompat({ preset, ...options });
const M = 1e6;

/** A whole reply in each wire format, around its `usage` and any other fields. */
const BODIES = {
  messages: (usage) => ({
    type: "message",
    content: [{ type: "text", text: "Hi." }],
    stop_reason: "end_turn",
    usage: { input_tokens: 0, output_tokens: 0, ...usage },
  }),
  responses: (usage, { output = [], ...fields } = {}) => ({
    object: "response",
    status: "completed",
    usage: { input_tokens: 0, output_tokens: 0, ...usage },
    ...fields,
    output: [...output, { type: "message", content: [{ type: "output_text", text: "Hi." }] }],
  }),
  chat: (usage, fields?) => ({
    choices: [{ message: { content: "Hi." }, finish_reason: "stop" }],
    usage: { prompt_tokens: 0, completion_tokens: 0, ...usage },
    ...fields,
  }),
  gemini: (usage, candidate?) => ({
    candidates: [{ content: { parts: [{ text: "Hi." }] }, finishReason: "STOP", ...candidate }],
    usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, ...usage },
  }),
};
const search = (type) => ({ type: "web_search_call", action: { type } });
const queries = { groundingMetadata: { webSearchQueries: ["a", "b", "b", ""] } };

// Sonnet 4.6 is $3 and $15, Haiku 4.5 $1 and $5, and GPT-5 $1.25 and $10.
// biome-ignore format: a case on each line
test.each([
  ["one-hour cache writes", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ cache_creation_input_tokens: 150_000, cache_creation: { ephemeral_1h_input_tokens: 100_000 } }), 0.6 + 0.1875],
  ["Anthropic's searches", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ server_tool_use: { web_search_requests: 10, web_fetch_requests: 5 } }), 0.1],
  ["US-only inference", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ output_tokens: M, inference_geo: "us" }), 16.5],
  ["a compaction and an advisor", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ output_tokens: M, iterations: [{ type: "compaction", input_tokens: 100_000, output_tokens: 0 }, { type: "advisor_message", model: "claude-haiku-4-5", input_tokens: 0, output_tokens: M }, { type: "message", input_tokens: 0, output_tokens: M }] }), 20.3],
  ["a model that declined part-way, and its fallback", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ output_tokens: M, iterations: [{ type: "message", model: "claude-sonnet-4-6", input_tokens: 0, output_tokens: M }, { type: "fallback_message", model: "claude-haiku-4-5", input_tokens: 0, output_tokens: M }] }), 20],
  ["a model that declined at once", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ output_tokens: M, iterations: [{ type: "message", model: "claude-sonnet-4-6", input_tokens: 1000, output_tokens: 0 }, { type: "fallback_message", model: "claude-haiku-4-5", input_tokens: 0, output_tokens: M }] }), 5],
  ["a gateway's cost on Messages", anthropicApi, "claude-sonnet-4-6", BODIES.messages({ output_tokens: M, cost: 2 }), 2],
  ["OpenAI's searches", openaiApi, "gpt-5", BODIES.responses({}, { output: [search("search"), search("open_page"), search("search")] }), 0.02],
  ["priority processing", openaiApi, "gpt-5", BODIES.responses({ output_tokens: M }, { model: "gpt-5", service_tier: "priority" }), 20],
  ["o4-mini's priority price", openaiApi, "o4-mini", BODIES.responses({ output_tokens: M }, { model: "o4-mini", service_tier: "priority" }), 8],
  ["GPT-4o mini's fast price", openaiApi, "gpt-4o-mini", BODIES.responses({ output_tokens: M }, { model: "gpt-4o-mini", service_tier: "fast" }), 1],
  ["ultrafast processing", openaiApi, "gpt-6-astra", BODIES.responses({ output_tokens: M }, { model: "gpt-6-astra", service_tier: "ultrafast" }), 300],
  ["flex processing", chat("openai"), "gpt-5", BODIES.chat({ completion_tokens: M }, { model: "gpt-5", service_tier: "flex" }), 5],
  ["xAI's ticks on Responses", openaiApi, "gpt-5", BODIES.responses({ output_tokens: M, cost_in_usd_ticks: 25e9 }), 2.5],
  ["xAI's ticks", chat("xai"), "grok-4.6", BODIES.chat({ completion_tokens: M, cost_in_usd_ticks: 37_756_000 }), 0.0037756],
  ["OpenRouter on the user's own key", chat("openrouter"), "openai/gpt-5", BODIES.chat({ cost: 0.05, is_byok: true, cost_details: { upstream_inference_cost: 1 } }), 1.05],
  ["OpenRouter on its credits", chat("openrouter"), "openai/gpt-5", BODIES.chat({ cost: 1, is_byok: false, cost_details: { upstream_inference_cost: 1 } }), 1],
  ["a free reply from OpenRouter", chat("openrouter"), "openai/gpt-5", BODIES.chat({ completion_tokens: M, cost: 0, is_byok: false }), 0],
  ["a gateway that knows no price", chat("openai"), "gpt-5", BODIES.chat({ completion_tokens: M, cost: 0 }), 10],
  ["a cost with parts", chat("openai"), "gpt-5", BODIES.chat({ cost: { total_cost: 0.3 } }), 0.3],
  ["Gemini's priority tier", geminiApi, "gemini-2.5-pro", BODIES.gemini({ candidatesTokenCount: M, serviceTier: "priority" }), 18],
  ["Vertex's flex tier", geminiApi, "gemini-2.5-pro", BODIES.gemini({ candidatesTokenCount: M, trafficType: "ON_DEMAND_FLEX" }), 5],
  ["Gemini 3's searches", geminiApi, "gemini-3.8-flash", BODIES.gemini({}, queries), 0.028],
  ["Gemini 2's grounded prompt", geminiApi, "gemini-2.5-pro", { ...BODIES.gemini({}, queries), modelVersion: "gemini-2.5-pro" }, 0.035],
])("%s", async (_, create, model, body, usd) => {
  const { url } = await scripted([{ raw: { body } }]);
  const { costUsd, chargedUsd } = await create({ baseUrl: url, apiKey: KEY, model }).execute({ prompt: "Hi." });
  expect([costUsd, chargedUsd]).toEqual([expect.closeTo(usd, 9), costUsd]);
});

test.each([
  ["is the cost", "0.25", {}, 0.25],
  ["may have an exponent", "2.5e-05", {}, 0.000025],
  ["gives way to the body's", "0.25", { cost: 2 }, 2],
  ["is passed over when it is zero", "0.0", {}, 10],
  ["is passed over when it is no number", "None", {}, 10],
])("LiteLLM's header %s", async (_, header, usage, usd) => {
  const body = BODIES.chat({ completion_tokens: M, ...usage });
  const { url } = await scripted([{ raw: { body, headers: { "x-litellm-response-cost": header } } }]);
  const runtime = chat("openai")({ baseUrl: url, apiKey: KEY, model: "gpt-5" });
  expect(await runtime.execute({ prompt: "Hi." })).toMatchObject({ costUsd: usd, chargedUsd: usd });
});

test.each([
  ["together", { cached_tokens: 7 }, { cacheReadTokens: 7 }],
  ["mistral", { num_cached_tokens: 7 }, { cacheReadTokens: 7 }],
  ["mistral", { prompt_token_details: { cached_tokens: 7 } }, { cacheReadTokens: 7 }],
  ["qwen", { prompt_tokens_details: { cache_creation_input_tokens: 7 } }, { cacheWriteTokens: 7 }],
])("%s has its own name for cached tokens", async (preset, counts, usage) => {
  const { url } = await scripted([{ raw: { body: BODIES.chat({ prompt_tokens: 10, ...counts }) } }]);
  expect((await chat(preset)({ baseUrl: url, apiKey: KEY }).execute({ prompt: "Hi." })).usage).toMatchObject(usage);
});
