export type { Agent, LoadAgentOptions } from "./agent/definition.ts";
export { loadAgent } from "./agent/load-agent.ts";
export type {
  DetectOptions,
  InferredModel,
  ModelsOptions,
  RuntimeReport,
  StatusOptions,
} from "./discovery/definition.ts";
export type { HomeQuota } from "./home/home-quota.ts";
export type { ModelsUpdate, UpdateModelsOptions } from "./home/model-file.ts";
export { type Home, type HomeOptions, openHome } from "./home/open-home.ts";
export { type ImportOptions, importSession } from "./import/import-session.ts";
export type { InstallEvent, InstallOptions, InstallPlan, InstallResult } from "./install/definition.ts";
export type { ApiKeyHint, Login, LoginEvent, LoginOptions, LoginPlan } from "./login/definition.ts";
export { createRegistry } from "./registry/create-registry.ts";
export type { ChainMember, Registry, RegistryOptions, RuntimeSettings } from "./registry/definition.ts";
export type { RuntimeName } from "./registry/runtime-name.ts";
