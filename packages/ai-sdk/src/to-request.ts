import type {
  LanguageModelV4CallOptions,
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  SharedV4Warning,
} from "@ai-sdk/provider";
import { AgentError, type AgentRequest, type Effort, type Image, type Message, type Schema } from "@understudy/core";

/** The rest of a request comes from the AI SDK's call, which also keeps the conversation. */
export type RequestSettings = Omit<AgentRequest, "prompt" | "history" | "session" | "images" | "output" | "signal">;

const UNSUPPORTED = [
  "maxOutputTokens",
  "temperature",
  "stopSequences",
  "topP",
  "topK",
  "presencePenalty",
  "frequencyPenalty",
  "seed",
] as const;

type Part = Exclude<LanguageModelV4Message["content"], string>[number];

export function toRequest(
  call: LanguageModelV4CallOptions,
  settings: RequestSettings,
): { request: AgentRequest<unknown>; warnings: SharedV4Warning[] } {
  const warnings = UNSUPPORTED.filter((feature) => call[feature] !== undefined).map(
    (feature): SharedV4Warning => ({ type: "unsupported", feature }),
  );
  if (call.tools?.length) {
    const details = "A runtime runs its own tool loop. Pass them as toLanguageModel(runtime, { tools }).";
    warnings.push({ type: "unsupported", feature: "tools", details });
  }

  const system = settings.system ? [settings.system] : [];
  const history: Message[] = [];
  let images: Image[] = [];
  for (const message of call.prompt) {
    if (message.role === "system") {
      system.push(message.content);
      continue;
    }
    if (images.length > 0) {
      warnings.push({ type: "unsupported", feature: "images", details: "Only the last message's images are sent." });
    }
    const parts: readonly Part[] = message.content;
    images = message.role === "user" ? parts.flatMap(imageOf) : [];
    const text = parts.flatMap(textOf).join("\n");
    if (text) history.push({ role: message.role === "assistant" ? "assistant" : "user", text });
  }

  const last = history.pop();
  if (last?.role !== "user") {
    const message = "The last message must be the user's, with some text: a runtime cannot continue its own.";
    throw new AgentError({ kind: "invalid_request", message });
  }
  const request: AgentRequest<unknown> = {
    ...settings,
    prompt: last.text,
    system: system.join("\n\n") || undefined,
    history,
    images: images.length > 0 ? images : undefined,
    effort: effortOf(call, warnings) ?? settings.effort,
    output: outputOf(call),
  };
  return { request, warnings };
}

function textOf(part: Part): string[] {
  switch (part.type) {
    case "text":
      return [part.text];
    case "tool-call":
      return [`[Called ${part.toolName} with ${JSON.stringify(part.input)}]`];
    case "tool-result":
      return [
        `[${part.toolName} returned ${JSON.stringify("value" in part.output ? part.output.value : part.output)}]`,
      ];
    case "file":
      return [isImage(part) ? "[Image]" : fileText(part)];
    default:
      return [];
  }
}

function isImage({ mediaType, data }: LanguageModelV4FilePart): boolean {
  return topLevelOf(mediaType) === "image" && data.type === "data";
}

/** The SDK may give `text` or `text/*` for a whole family of types. */
function topLevelOf(mediaType: string): string | undefined {
  return mediaType.toLowerCase().split("/", 1)[0];
}

function imageOf(part: Part): Image[] {
  if (part.type !== "file" || part.data.type !== "data" || !isImage(part)) return [];
  if (/\/[^*]/.test(part.mediaType)) return [{ data: part.data.data, mediaType: part.mediaType }];
  // The SDK has already looked at the bytes, and names the type in full for every format that it knows.
  const message = "This image is in no format that the AI SDK knows. Give its full mediaType, such as image/png.";
  throw new AgentError({ kind: "unsupported", message });
}

/** Answering without a file that the question is about would be worse than failing. */
function fileText({ data, mediaType }: LanguageModelV4FilePart): string {
  if (data.type === "text") return data.text;
  if (data.type === "data" && topLevelOf(mediaType) === "text") {
    return new TextDecoder().decode(typeof data.data === "string" ? Buffer.from(data.data, "base64") : data.data);
  }
  const message = `A runtime takes text and images, not this ${mediaType} file. Put it in cwd and name it in the prompt.`;
  throw new AgentError({ kind: "unsupported", message });
}

function effortOf({ reasoning }: LanguageModelV4CallOptions, warnings: SharedV4Warning[]): Effort | undefined {
  if (reasoning === "provider-default") return undefined;
  if (reasoning !== "none" && reasoning !== "minimal") return reasoning;
  warnings.push({ type: "compatibility", feature: "reasoning", details: `"${reasoning}" is sent as "low".` });
  return "low";
}

/** The SDK passes on only the JSON Schema, and checks the value against the caller's own schema afterwards. */
function outputOf({ responseFormat }: LanguageModelV4CallOptions): Schema<unknown> | undefined {
  if (responseFormat?.type !== "json") return undefined;
  const { schema, description } = responseFormat;
  return { jsonSchema: { ...(description && { description }), ...schema }, validate: (value) => value };
}
