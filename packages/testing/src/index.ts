export type { ConformanceCheck } from "./conformance/check.ts";
export { type RuntimeConformanceOptions, runtimeConformance } from "./conformance/runtime-conformance.ts";
export { storeConformance } from "./conformance/store-conformance.ts";
export type { ConformanceSetup, RuntimeFactory } from "./conformance/trial.ts";
export {
  type RuntimeScript,
  type ScriptedRuntime,
  type ScriptedRuntimeOptions,
  type ScriptedToolCall,
  type ScriptedTurn,
  scriptedRuntime,
} from "./runtime/scripted-runtime.ts";
export type {
  FailureKind,
  ModelRequest,
  Protocol,
  RecordedRequest,
  ScriptedCall,
  ScriptedFailure,
  ScriptedReply,
  ServerScript,
} from "./server/script.ts";
export { type ScriptedServer, type ScriptedServerOptions, scriptedServer } from "./server/scripted-server.ts";
