import type { Conversation, Round } from "../turn/wire-format.ts";
import type { ChatQuirks } from "./quirks.ts";

export function chatBody(conversation: Conversation, quirks: ChatQuirks): object {
  const { model, system, history, tools, effort, outputSchema, maxOutputTokens, omitted } = conversation;
  const assistantFields = assistantFieldsFor(quirks);
  const asksForUsage = !quirks.omitsStreamOptions && !omitted.has("stream_options");
  const asksForCache =
    conversation.isPrefixReused && quirks.cachesOnRequest?.test(model ?? "") && !omitted.has("cache_control");
  const outputLimitField = omitted.has("max_tokens") ? "max_completion_tokens" : quirks.outputLimitField;
  return {
    model,
    messages: [
      ...(system ? [{ role: "system", content: system }] : []),
      ...history.map(({ role, text }) => ({ role, content: text, ...(role === "assistant" && assistantFields) })),
      { role: "user", content: userContent(conversation) },
    ],
    stream: true,
    stream_options: asksForUsage ? { include_usage: true } : undefined,
    tools:
      tools.length === 0
        ? undefined
        : tools.map(({ name, description, schema }) => ({
            type: "function",
            function: { name, description, parameters: schema },
          })),
    reasoning_effort: omitted.has("reasoning_with_tools") ? "none" : effort,
    response_format: outputSchema && {
      type: "json_schema",
      json_schema: { name: "output", schema: outputSchema, strict: true },
    },
    [outputLimitField ?? "max_tokens"]: maxOutputTokens,
    cache_control: asksForCache ? { type: "ephemeral" } : undefined,
  };
}

/** A plain string where it can be, since text-only servers reject an array of parts. */
function userContent({ prompt, images }: Conversation): unknown {
  if (images.length === 0) return prompt;
  return [
    ...images.map(({ mediaType, base64 }) => ({
      type: "image_url",
      image_url: { url: `data:${mediaType};base64,${base64}` },
    })),
    { type: "text", text: prompt },
  ];
}

function assistantFieldsFor(quirks: ChatQuirks): object {
  return quirks.needsReasoningContent ? { reasoning_content: "" } : {};
}

export function roundMessages({ echo, results, steering }: Round, quirks: ChatQuirks): object[] {
  return [
    ...echo.map((message) => ({ ...assistantFieldsFor(quirks), ...message })),
    // This format has no flag for a failed call, so the text must say so.
    ...results.map(({ call, output, isError }) => ({
      role: "tool",
      tool_call_id: call.id,
      content: isError ? `Error: ${output}` : output,
    })),
    ...(steering && quirks.refusesUserAfterTool ? [{ role: "assistant", content: "I have the results." }] : []),
    ...(steering ? [{ role: "user", content: steering }] : []),
  ];
}
