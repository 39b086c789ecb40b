import type { AgentRuntime } from "@understudy/core";
import { CATALOG } from "@understudy/core/catalog";
import { acpSupport, type CliOptions, cliRuntime } from "@understudy/runtime-cli-generic/internal";
import { GeminiDecoder } from "./decoder.ts";
import { planGemini } from "./plan.ts";

/**
 * Gemini CLI, run headless on private settings, with none of the user's or the folder's settings, hooks and `.env`
 * files. It signs in with `apiKey`, else the environment's key, else its stored login. Every run warns
 * `runtime_deprecated`, and fails `unavailable` when it is not installed or has no credential.
 */
export function gemini(options: CliOptions = {}): AgentRuntime {
  return cliRuntime(CATALOG.gemini, options, {
    plan: planGemini,
    decode: (turn, report) => new GeminiDecoder(turn, report),
    live: acpSupport({ dialect: async () => (await import("./acp.ts")).geminiAcp }),
  });
}
