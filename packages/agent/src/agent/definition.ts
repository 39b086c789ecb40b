import type { AgentRuntime, Chain, ChainOptions, Permission, Warning } from "@understudy/core";
import type { RegistryOptions } from "../registry/definition.ts";

/** `accounts`, `cooldownMs` and `runtimes` outrank the home's config.toml. `store` defaults to the home's own. */
export interface LoadAgentOptions extends Omit<RegistryOptions, "cacheMs"> {
  /**
   * The folder with `config.toml` and `state/`. Default: `<home>` for an agent at `<home>/agents/<id>` when that has a
   * config.toml, else `UNDERSTUDY_HOME`, else `~/.understudy`.
   */
  readonly home?: string | undefined;
  /** How its chain judges answers and treats files, which an agent.toml does not say. */
  readonly chain?: Pick<ChainOptions, "accept" | "acceptRetries" | "afterSideEffects" | "patches"> | undefined;
}

/** A chain whose requests get the file's model, effort, MCP servers and folder unless they bring their own. */
export interface Agent extends Chain {
  /** Its folder's name. */
  readonly name: string;
  /** Its folder, where a run with no `cwd` works. */
  readonly dir: string;
  /** What `[capabilities]` grants: the default of every run, and the most that one can ask for. */
  readonly permission: Permission;
  /** What in its files was ignored or cannot be enforced. Every run reports these too. */
  readonly warnings: readonly Warning[];
  /** The same agent for mechanical calls: on `[model] utility`, and always at medium effort. */
  readonly utility: AgentRuntime;
}
