export type {
  AuthSettings,
  CatalogEntry,
  EffortLevels,
  Enforcement,
  FailurePattern,
  Features,
  HomeLayout,
  InstallChannel,
  LoginFlow,
  ModelSelection,
  ModelsProbe,
  Probe,
  PromptEscapes,
  StatusProbe,
  WarmUpProbe,
} from "./entry.ts";
export { installCommand } from "./install-command.ts";
export type { Condition, InvocationPart, McpFormat } from "./invocation.ts";
export { CATALOG, findRuntime, inferRuntime, RUNTIME_IDS, type RuntimeId } from "./lookup.ts";
export type { FailurePaths, Match, OutputMapping, OutputRule } from "./output.ts";
export { type EntryOverride, overrideEntry } from "./override.ts";
