export { withArguments } from "./command.ts";
export { childEnvironment, type Environment } from "./environment.ts";
export { type Binary, findBinary } from "./find-binary.ts";
export type { OutputBatch } from "./output-reader.ts";
export { isVersionAtLeast, type ProbeResult, probe, probeVersion } from "./probe.ts";
export { createRunFolder, type RunFolder } from "./run-folder.ts";
export { checkSandbox, hasSandboxProgram, type SandboxCheck } from "./sandbox/os-sandbox.ts";
export { type ProcessOptions, type RunningProcess, startProcess } from "./start-process.ts";
export { underTerminal } from "./terminal.ts";
