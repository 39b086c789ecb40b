export { claude } from "./claude/index.ts";
export { type CodexOptions, codex } from "./codex/index.ts";
