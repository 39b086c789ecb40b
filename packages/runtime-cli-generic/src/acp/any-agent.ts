import type { AgentRuntime } from "@understudy/core";
import { type CatalogEntry, overrideEntry } from "@understudy/core/catalog";
import { invalid } from "@understudy/core/internal";
import { cliRuntime } from "../flow/cli-runtime.ts";
import type { CliOptions } from "../flow/options.ts";
import { checkOwnEntry, entryDriver } from "../generic/generic-cli.ts";
import { acpSupport } from "./support.ts";

export interface AcpOptions extends CliOptions {
  /** More folders that the OS sandbox leaves writable, such as where it keeps its sessions. May start with `~`. */
  readonly writable?: readonly string[] | undefined;
  /** How long it may take to open a session before the attempt fails `timeout`. Default 60 s. */
  readonly startTimeoutMs?: number | undefined;
}

/** What the protocol gives any agent. One that lacks a part of it says so in its handshake. */
const OF_THE_PROTOCOL: Omit<CatalogEntry, "id"> = {
  features: { streaming: true, resume: true, images: true, mcp: true, usage: true },
  promptEscapes: { command: { pattern: "^\\s*/", prefix: "Task: " } },
};

/** The runtime for an agent of which we know only that `entry.args` make it speak ACP. */
export function acpRuntime(base: CatalogEntry, options: AcpOptions): AgentRuntime {
  const { writable = [], startTimeoutMs = 60_000, entry: changes, ...rest } = options;
  const entry = checkOwnEntry(overrideEntry(overrideEntry({ id: base.id, ...OF_THE_PROTOCOL }, base), changes));
  if (!Array.isArray(writable) || writable.some((path) => typeof path !== "string" || !path.trim())) {
    throw invalid(`The writable of ${entry.id} must be a list of paths.`);
  }
  if (typeof startTimeoutMs !== "number" || !(startTimeoutMs > 0)) {
    throw invalid(`The startTimeoutMs of ${entry.id} must be a number of milliseconds above 0.`);
  }
  const dialect = async () => (await import("./dialects/unknown.ts")).unknownAgent(writable, startTimeoutMs);
  return cliRuntime(entry, rest, { ...entryDriver, live: { ...acpSupport({ dialect }), isOnlyMode: true } });
}
