import type { IncomingMessage } from "node:http";
import { anthropic } from "./protocols/anthropic.ts";
import { chat } from "./protocols/chat.ts";
import { gemini } from "./protocols/gemini.ts";
import { responses } from "./protocols/responses.ts";
import type { Json, OfferedTool, Wire } from "./protocols/wire.ts";
import type { ModelRequest, Protocol, RecordedRequest } from "./script.ts";

const WIRES: Readonly<Record<Protocol, Wire>> = { anthropic, responses, chat, gemini };
const ENDPOINTS: readonly (readonly [Protocol, RegExp])[] = [
  ["anthropic", /\/messages$/],
  ["responses", /\/responses$/],
  ["chat", /\/chat\/completions$/],
  ["gemini", /\/models\/([^/:]+):(?:streamG|g)enerateContent$/],
];

/** A model request, with what it takes to answer it. */
export interface Exchange {
  readonly request: ModelRequest;
  readonly wire: Wire;
  readonly tools: readonly OfferedTool[];
  readonly streaming: boolean;
}

/** Epoch milliseconds, finer than `Date.now()`. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

export function recordOf(incoming: IncomingMessage, body: Json): RecordedRequest {
  const headers = incoming.headers as RecordedRequest["headers"];
  return {
    method: incoming.method ?? "GET",
    path: incoming.url ?? "/",
    headers,
    body,
    apiKey: headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization?.replace(/^Bearer /i, ""),
    receivedAt: now(),
    repliedAt: undefined,
  };
}

export function routeOf(request: RecordedRequest): string {
  return request.path.split("?", 1)[0] ?? "";
}

/** `undefined` when the request is not for a model's answer. */
export function exchangeOf(recorded: RecordedRequest): Exchange | undefined {
  const route = routeOf(recorded);
  const endpoint = ENDPOINTS.find(([, pattern]) => pattern.test(route));
  if (recorded.method !== "POST" || !endpoint) return undefined;
  const [protocol, pattern] = endpoint;
  const wire = WIRES[protocol];
  const { turns, tools, toolResults } = wire.read(recorded.body);
  const typed = turns
    .filter((turn) => turn.role === "user")
    .map((turn) => turn.texts.filter((text) => !text.startsWith("<system-reminder>")));
  const request: ModelRequest = {
    ...recorded,
    protocol,
    model: String(pattern.exec(route)?.[1] ?? recorded.body.model ?? ""),
    system: turns.flatMap(({ role, texts }) => (role === "system" || role === "developer" ? texts : [])).join("\n"),
    messages: turns.flatMap(({ role, texts }) =>
      (role === "user" || role === "assistant") && texts.length > 0 ? { role, text: texts.join("\n") } : [],
    ),
    prompt: typed.findLast((texts) => texts.length > 0)?.join("\n") ?? "",
    tools: tools.map((tool) => tool.name),
    toolResults,
  };
  return { request, wire, tools, streaming: recorded.body.stream === true || route.endsWith(":streamGenerateContent") };
}
