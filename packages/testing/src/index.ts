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
