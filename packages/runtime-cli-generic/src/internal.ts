export { cliRuntime } from "./flow/cli-runtime.ts";
export type {
  Access,
  CliDriver,
  CliExit,
  CliFailure,
  CliImage,
  CliTurn,
  Decoder,
  Invocation,
  Report,
  RetryNotice,
  Verdict,
} from "./flow/driver.ts";
export type { CliOptions } from "./flow/options.ts";
export { isOutside } from "./flow/prompt.ts";
export { BRIDGE_NAME } from "./flow/tool-bridge.ts";
export { decodeFromEntry } from "./generic/decoder.ts";
export { mcpConfig } from "./generic/mcp-config.ts";
export { modelArgs, planFromEntry } from "./generic/plan.ts";
export { findBinary } from "./process/find-binary.ts";
export { isVersionAtLeast } from "./process/probe.ts";
export { underTerminal } from "./process/terminal.ts";
export { checkSandbox } from "./sandbox/os-sandbox.ts";
