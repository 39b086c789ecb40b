import type { Conversation, Round } from "@understudy/runtime-openai-compat/internal";

export function responsesBody(conversation: Conversation): object {
  const { model, system, history, prompt, images, tools, effort, outputSchema, omitted } = conversation;
  const pictures = images.map(({ mediaType, base64 }) => ({
    type: "input_image",
    image_url: `data:${mediaType};base64,${base64}`,
    detail: "auto",
  }));
  // Strict is this API's default, and would make every optional argument required.
  const definitions = tools.map(({ name, description, schema }) => ({
    type: "function",
    name,
    description,
    parameters: schema,
    strict: false,
  }));
  return {
    model,
    instructions: system,
    input: [
      // OpenAI infers the type, but llama-server does not.
      ...history.map(({ role, text }) => ({ type: "message", role, content: text })),
      { type: "message", role: "user", content: [...pictures, { type: "input_text", text: prompt }] },
    ],
    tools: tools.length > 0 ? definitions : undefined,
    reasoning: effort && { effort, summary: omitted.has("reasoning.summary") ? undefined : "auto" },
    text: outputSchema && { format: { type: "json_schema", name: "output", schema: outputSchema, strict: true } },
    max_output_tokens: conversation.maxOutputTokens,
    // With nothing stored, the model's reasoning outlives a tool round only by travelling with the request.
    store: false,
    include: tools.length > 0 && !omitted.has("include") ? ["reasoning.encrypted_content"] : undefined,
    stream: true,
  };
}

export function roundItems({ echo, results, steering }: Round): object[] {
  return [
    ...echo,
    ...results.map(({ call, output, isError }) => ({
      type: "function_call_output",
      call_id: call.id,
      output: isError ? `Error: ${output}` : output,
    })),
    ...(steering ? [{ type: "message", role: "user", content: steering }] : []),
  ];
}
