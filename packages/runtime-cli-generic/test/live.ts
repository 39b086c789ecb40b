import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type CliOptions, genericCli } from "@understudy/runtime-cli-generic";
import { type ServerScript, scriptedServer } from "@understudy/testing";
import { onTestFinished } from "vitest";
import { scratch } from "../../../test/real/harness.ts";

export const INSTALLED = ["qwen", "kimi", "copilot", "opencode"];
export const API_KEY = "dummy-key-for-real-tests";

/** A pinned CLI that talks to a scripted server, with scratch folders and a `configDir` of its own. */
export async function live(id: string, script?: ServerScript, options: CliOptions = {}) {
  const folders = scratch();
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  const settings = { baseUrl: server.url, apiKey: API_KEY, model: "scripted", configDir: folders.home };
  return { ...folders, server, runtime: genericCli(id, { ...settings, ...options }) };
}

/** Writes text, or anything else as JSON, by path under `folder`. */
export function writeFiles(folder: string, files: Record<string, unknown>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}
