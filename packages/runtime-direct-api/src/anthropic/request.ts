import type { Conversation, Round } from "@understudy/runtime-openai-compat/internal";

/** The API requires a limit. Every current model allows this one. */
const DEFAULT_MAX_TOKENS = 32_000;

export function messagesBody(conversation: Conversation): object {
  const { model, system, history, prompt, images, tools, effort, outputSchema, isPrefixReused, omitted } = conversation;
  const pictures = images.map(({ mediaType, base64 }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data: base64 },
  }));
  const format = outputSchema && { type: "json_schema", schema: outputSchema };
  const definitions = tools.map(({ name, description, schema }) => ({
    name,
    description,
    input_schema: { ...schema, type: "object" },
  }));
  return {
    model,
    max_tokens: conversation.maxOutputTokens ?? DEFAULT_MAX_TOKENS,
    system,
    messages: [
      ...history.map(({ role, text }) => ({ role, content: text })),
      { role: "user", content: [...pictures, { type: "text", text: prompt }] },
    ],
    tools: definitions.length > 0 ? definitions : undefined,
    output_config: effort || format ? { effort, format } : undefined,
    // At the top level it marks the last block, so each request reads what the one before it wrote.
    cache_control: isPrefixReused && !omitted.has("cache_control") ? { type: "ephemeral" } : undefined,
    stream: true,
  };
}

export function roundMessages({ echo, results, steering }: Round): object[] {
  const blocks = results.map(({ call, output, isError }) => ({
    type: "tool_result",
    tool_use_id: call.id,
    // The API rejects an error with no content.
    content: output || (isError ? "The tool failed." : undefined),
    is_error: isError,
  }));
  return [
    { role: "assistant", content: echo },
    { role: "user", content: steering ? [...blocks, { type: "text", text: steering }] : blocks },
  ];
}
