export { type LanguageModelOptions, toLanguageModel } from "./to-language-model.ts";
