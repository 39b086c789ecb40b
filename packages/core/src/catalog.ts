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
  LoginRenewal,
  ModelSelection,
  ModelsProbe,
  Probe,
  PromptEscapes,
  StatusProbe,
  WarmUpProbe,
} from "./vendors/catalog/entry.ts";
export { installCommand } from "./vendors/catalog/install-command.ts";
export type { Condition, InvocationPart, McpFormat } from "./vendors/catalog/invocation.ts";
export { CATALOG, findRuntime, inferRuntime, RUNTIME_IDS, type RuntimeId } from "./vendors/catalog/lookup.ts";
export type { FailurePaths, Match, OutputMapping, OutputRule } from "./vendors/catalog/output.ts";
export { type EntryOverride, overrideEntry } from "./vendors/catalog/override.ts";
