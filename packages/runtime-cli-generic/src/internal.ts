export { locateBinary } from "./account/describe.ts";
export { cliRuntime } from "./flow/cli-runtime.ts";
export type {
  Access,
  CliDriver,
  CliExit,
  CliFailure,
  CliImage,
  CliTurn,
  Decoder,
  HasSandbox,
  Invocation,
  Report,
  RetryNotice,
  Verdict,
} from "./flow/driver.ts";
export { isOutside } from "./flow/is-outside.ts";
export { LineFeeder } from "./flow/line-feeder.ts";
export type { CliOptions } from "./flow/options.ts";
export { BRIDGE_NAME } from "./flow/tool-bridge.ts";
export { decodeFromEntry } from "./generic/decoder.ts";
export { type ChooseFiles, repositoryInstructions } from "./generic/instructions.ts";
export { mcpConfig } from "./generic/mcp-config.ts";
export { modelArgs, planFromEntry } from "./generic/plan.ts";
export { namesIn, readRecords } from "./generic/side-files.ts";
export { withArguments } from "./process/command.ts";
export { childEnvironment } from "./process/environment.ts";
export type { Binary } from "./process/find-binary.ts";
export { findBinary } from "./process/find-binary.ts";
export { isVersionAtLeast, probe, probeVersion } from "./process/probe.ts";
export { createRunFolder } from "./process/run-folder.ts";
export { startProcess } from "./process/start-process.ts";
export { underTerminal } from "./process/terminal.ts";
export { checkSandbox } from "./sandbox/os-sandbox.ts";
