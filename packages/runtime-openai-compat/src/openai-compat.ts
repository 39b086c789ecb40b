import type { AgentRuntime, Effort } from "@understudy/core";
import { effortLevels } from "@understudy/core/effort";
import { unknownName } from "@understudy/core/internal";
import { chatFormat } from "./chat/format.ts";
import { PRESET_IDS, PRESETS, type Preset, type PresetId } from "./presets.ts";
import { defineHttpRuntime } from "./runtime/define-http-runtime.ts";
import { type HttpRuntimeOptions, invalidOption } from "./runtime/options.ts";

const DEFAULT_ID = "openai_compat";

export interface OpenaiCompatOptions extends HttpRuntimeOptions {
  /** Supplies the base URL, key variable, default model and quirks, and the default `id`. */
  readonly preset?: PresetId | undefined;
}

/**
 * Any server that speaks OpenAI's chat completions, by `preset` or by `baseUrl` (with its `/v1`). Without a preset,
 * `credentials` reach it under its `id`. Throws `invalid_request` for a bad option; a missing key fails the run.
 */
export function openaiCompat(options: OpenaiCompatOptions): AgentRuntime {
  const provider = options.preset === undefined ? undefined : presetNamed(options.preset);
  if (!provider && options.baseUrl === undefined) {
    throw invalidOption(options.id ?? DEFAULT_ID, `pass a baseUrl, or a preset: ${PRESET_IDS.join(", ")}.`);
  }
  const preset: Preset = provider ? PRESETS[provider] : {};
  const service = { provider, efforts: commonEfforts, ...preset };
  return defineHttpRuntime(provider ?? DEFAULT_ID, service, chatFormat(preset), options, { preset: true });
}

function commonEfforts(model: string | undefined): readonly Effort[] {
  return effortLevels(DEFAULT_ID, model);
}

/** Config files have `llama.cpp`, `vLLM` and `LM Studio`. */
function presetNamed(name: string): PresetId {
  const wanted = String(name)
    .toLowerCase()
    .replace(/[\s._-]/g, "");
  const found = PRESET_IDS.find((id) => id === wanted);
  if (found) return found;
  throw invalidOption(DEFAULT_ID, unknownName("preset", String(name), PRESET_IDS));
}
