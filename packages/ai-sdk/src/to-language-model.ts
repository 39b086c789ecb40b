import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Content,
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  LanguageModelV4StreamResult,
  SharedV4Warning,
} from "@ai-sdk/provider";
import { AgentError, type AgentRun, type AgentRuntime } from "@understudy/core";
import { streamParts } from "./stream-parts.ts";
import { type RequestSettings, toRequest } from "./to-request.ts";

/** The request fields for every call, such as `cwd`, `permission`, `tools`, `credentials` and `tenant`. */
export interface LanguageModelOptions extends RequestSettings {
  /**
   * Streams text as it is written, narration included. The AI SDK cannot take text back, so a failover or retry that
   * abandons some then fails the call. Default: only the answer is sent, once it is final.
   */
  readonly liveText?: boolean | undefined;
}

/**
 * A runtime or chain as a language model for version 7 of the AI SDK. A failure is the run's own `AgentError`, which
 * `maxRetries` never retries. The runtime's tool calls appear as provider-executed ones.
 */
export function toLanguageModel(runtime: AgentRuntime, options: LanguageModelOptions = {}): LanguageModelV4 {
  const { liveText = false, ...settings } = options;

  function start(call: LanguageModelV4CallOptions, isLive: boolean): Call {
    const { request, warnings } = toRequest(call, settings);
    const run = runtime.stream({ ...request, signal: call.abortSignal });
    return { parts: streamParts(run, warnings, isLive && !request.output), warnings, run };
  }

  return {
    specificationVersion: "v4",
    provider: "understudy",
    modelId: settings.model ?? runtime.id,
    supportedUrls: {},

    async doGenerate(call: LanguageModelV4CallOptions): Promise<LanguageModelV4GenerateResult> {
      try {
        return await fold(start(call, false));
      } catch (error) {
        throw failureOf(error, call);
      }
    },

    async doStream(call: LanguageModelV4CallOptions): Promise<LanguageModelV4StreamResult> {
      return { stream: toStream(start(call, liveText), call) };
    },
  };
}

interface Call {
  readonly parts: AsyncGenerator<LanguageModelV4StreamPart, void, undefined>;
  /** Grows as the run goes on. */
  readonly warnings: SharedV4Warning[];
  readonly run: AgentRun<unknown>;
}

/** The SDK knows an abort by the signal's own reason. */
function failureOf(error: unknown, { abortSignal }: LanguageModelV4CallOptions): unknown {
  return abortSignal?.aborted ? abortSignal.reason : error;
}

function toStream({ parts, run }: Call, call: LanguageModelV4CallOptions): ReadableStream<LanguageModelV4StreamPart> {
  let isCancelled = false;
  return new ReadableStream({
    async pull(controller) {
      try {
        const { done, value } = await parts.next();
        if (isCancelled) return;
        if (done) controller.close();
        else controller.enqueue(value);
      } catch (error) {
        if (isCancelled) return;
        // `streamRetries` runs the call again after any error part, but not after a failed stream.
        const isRepeatable = AgentError.is(error) && !error.sideEffects && !call.abortSignal?.aborted;
        if (!isRepeatable) throw failureOf(error, call);
        controller.enqueue({ type: "error", error });
        controller.close();
      }
    },
    async cancel(reason) {
      isCancelled = true;
      // A generator's `return` would wait behind a pending `next`.
      run.abort(reason);
      await parts.return();
    },
  });
}

async function fold({ parts, warnings }: Call): Promise<LanguageModelV4GenerateResult> {
  const content: LanguageModelV4Content[] = [];
  let modelId: string | undefined;
  for await (const part of parts) {
    const last = content.at(-1);
    if (part.type === "response-metadata") modelId = part.modelId;
    else if (part.type === "text-start") content.push({ type: "text", text: "" });
    else if (part.type === "reasoning-start") content.push({ type: "reasoning", text: "" });
    else if (part.type === "tool-call" || part.type === "tool-result") content.push(part);
    else if ("delta" in part && last && "text" in last) last.text += part.delta;
    else if (part.type === "finish") {
      const { finishReason, usage, providerMetadata } = part;
      return { content, warnings, finishReason, usage, providerMetadata, response: { modelId } };
    }
  }
  throw new AgentError({ kind: "protocol", message: "The run ended without a run-end event.", sideEffects: true });
}
