import type { Conversation, Round } from "@understudy/runtime-openai-compat/internal";

export function generateContentBody(conversation: Conversation): object {
  const { system, history, prompt, images, tools, effort, outputSchema, maxOutputTokens } = conversation;
  const pictures = images.map(({ mediaType, base64 }) => ({ inlineData: { mimeType: mediaType, data: base64 } }));
  // The `JsonSchema` fields take JSON Schema as it is; the older ones take only a subset of OpenAPI's.
  const functionDeclarations = tools.map(({ name, description, schema }) => ({
    name,
    description,
    parametersJsonSchema: schema,
  }));
  return {
    systemInstruction: system && { parts: [{ text: system }] },
    contents: [
      ...history.map(({ role, text }) => ({ role: role === "assistant" ? "model" : "user", parts: [{ text }] })),
      { role: "user", parts: [...pictures, { text: prompt }] },
    ],
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    continuationToken: conversation.continuation,
    generationConfig: {
      maxOutputTokens,
      thinkingConfig: effort && { thinkingLevel: effort.toUpperCase(), includeThoughts: true },
      responseMimeType: outputSchema && "application/json",
      responseJsonSchema: outputSchema,
    },
  };
}

export function roundContents({ echo, results, steering }: Round): object[] {
  const responses = results.map(({ call: { id, name }, output, isError }) => ({
    functionResponse: { id, name, response: isError ? { error: output } : { output } },
  }));
  return [
    { role: "model", parts: echo },
    { role: "user", parts: responses },
    ...(steering ? [{ role: "user", parts: [{ text: steering }] }] : []),
  ];
}
