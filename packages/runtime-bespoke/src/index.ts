export { type AntigravityOptions, antigravity } from "./antigravity/index.ts";
export { claude } from "./claude/index.ts";
export { type CodexOptions, codex } from "./codex/index.ts";
export { gemini } from "./gemini/index.ts";
export { grok } from "./grok/index.ts";
