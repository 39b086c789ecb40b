export { type OpenaiCompatOptions, openaiCompat } from "./openai-compat.ts";
export { PRESET_IDS, type PresetId } from "./presets.ts";
export type { HttpRuntimeOptions } from "./runtime/options.ts";
