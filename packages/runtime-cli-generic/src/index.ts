export type { CliOptions } from "./flow/options.ts";
export { genericCli } from "./generic/generic-cli.ts";
