import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scriptedRuntime } from "@understudy/testing";
import { onTestFinished } from "vitest";

export { codesOf, collect, failureOf, outcomesOf, tick } from "../../core/test/collect.ts";

export const prompt = "Fix the test.";
export const answers = (id, options = {}) => scriptedRuntime([`From ${id}.`], { id, ...options });
export const fails = (id, error, options = {}) => scriptedRuntime([{ error }], { id, ...options });
export const CLAUDE = { provider: "anthropic", families: ["claude", "opus"], defaultModel: "claude-default" };
export const CODEX = { provider: "openai", families: ["gpt-"], defaultModel: "gpt-default" };

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "failover-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}
