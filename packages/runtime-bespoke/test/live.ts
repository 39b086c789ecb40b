import { type CodexOptions, claude, codex } from "@understudy/runtime-bespoke";
import { type ServerScript, scriptedServer } from "@understudy/testing";
import { onTestFinished, vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import type { Vendor } from "./replay.ts";

export const API_KEY = "dummy-key-for-tests";

export async function serve(script: ServerScript) {
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  return server;
}

/** A pinned binary with a scratch home, talking to a scripted server. */
export async function live(vendor: Vendor, script: ServerScript = ["Done."], options: CodexOptions = {}) {
  const folders = scratch();
  vi.stubEnv("HOME", folders.home);
  const server = await serve(script);
  const runtime =
    vendor === "claude"
      ? claude({ apiKey: API_KEY, baseUrl: server.url, ...options })
      : codex({ apiKey: API_KEY, baseUrl: `${server.url}/v1`, ...options });
  onTestFinished(() => runtime.close?.());
  /** Everything that the model was sent in one request. */
  const sent = (index = 0) => JSON.stringify(server.requests.at(index)?.body);
  return { ...folders, cwd: folders.workspace, server, runtime, sent };
}
