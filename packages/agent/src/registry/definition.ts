import type { AccountPool } from "@understudy/accounts";
import type { AgentRuntime, Chain, ModelInfo, StateStore, Warning } from "@understudy/core";
import type { CatalogEntry } from "@understudy/core/catalog";
import type { FailoverOptions } from "@understudy/failover";
import type { AntigravityOptions, CodexOptions } from "@understudy/runtime-bespoke";
import type { Machine } from "@understudy/runtime-cli-generic";
import type { OpenaiCompatOptions } from "@understudy/runtime-openai-compat";
import type {
  DetectOptions,
  InferredModel,
  ModelsOptions,
  RuntimeReport,
  StatusOptions,
} from "../discovery/definition.ts";
import type { InstallOptions, InstallPlan, InstallResult } from "../install/definition.ts";
import type { Login, LoginOptions, LoginPlan } from "../login/definition.ts";
import type { CheckedName, RuntimeName } from "./runtime-name.ts";

/** The options of any runtime's factory. Each runtime reads its own. */
export interface RuntimeSettings extends AntigravityOptions, CodexOptions, OpenaiCompatOptions {
  /** Whether the pool's accounts are used. Default: yes, unless it has an `apiKey` or a `configDir` of its own. */
  readonly useAccounts?: boolean | undefined;
}

/** A runtime's id or alias, alone or with its settings. */
export type ChainMember<Id extends RuntimeName = RuntimeName> =
  CheckedName<Id> | (Omit<RuntimeSettings, "id"> & { readonly id: CheckedName<Id> });

export interface RegistryOptions {
  /** Keeps health, spend and the discovery cache. Default: this registry's memory. */
  readonly store?: StateStore | undefined;
  /** Rotated in every chain, and counted as a sign-in by `status`. */
  readonly accounts?: AccountPool | undefined;
  /** The cooldown after a limit that names no reset time. Default 2 minutes. */
  readonly cooldownMs?: number | undefined;
  /** The `relay` option of every CLI that has no setting of its own. */
  readonly relay?: boolean | undefined;
  /** The `machine` option of every CLI that has no setting of its own. */
  readonly machine?: Machine | undefined;
  /** Searched for binaries after `PATH`, and before the usual install folders. */
  readonly folders?: readonly string[] | undefined;
  /** The only folders to search, in place of all of those. Default: `UNDERSTUDY_PATH`, when it is set. */
  readonly searchPath?: readonly string[] | undefined;
  /** Settings by runtime id, for everything that this registry builds or probes. */
  readonly runtimes?: Readonly<Record<string, RuntimeSettings>> | undefined;
  /** How long a probe's answer is kept while the binary and the credential stay the same. Default 10 minutes. */
  readonly cacheMs?: number | undefined;
}

/** Every method takes an id or alias in any letter case, and fails `invalid_request` for an unknown one. */
export interface Registry {
  /** The catalog with the overrides applied, then the CLIs that `AGENT_HARNESS_CONFIG` defines. */
  readonly entries: readonly CatalogEntry[];
  /** The ids of `entries`, then those of the HTTP APIs and presets. */
  readonly ids: readonly string[];
  /** What was ignored in `AGENT_HARNESS_CONFIG` and `AGENT_HARNESS_CHAIN`. */
  readonly warnings: readonly Warning[];
  /** The status of each of `entries`, all probed at once. Spends no tokens. */
  detect(options?: DetectOptions): Promise<RuntimeReport[]>;
  status<Id extends RuntimeName>(id: CheckedName<Id>, options?: StatusOptions): Promise<RuntimeReport>;
  /** The runtime's own list where it gives one, else the catalog's. Each model says which in `source`. */
  models<Id extends RuntimeName>(id: CheckedName<Id>, options?: ModelsOptions): Promise<ModelInfo[]>;
  /** Who serves a model id, or `undefined` when nobody claims it. */
  infer(model: string): InferredModel | undefined;
  /** One runtime on its own credential: no accounts, health or metering. */
  runtime<Id extends RuntimeName>(id: CheckedName<Id>, settings?: RuntimeSettings): AgentRuntime;
  /**
   * A failover chain on the registry's store and accounts. With no members: `AGENT_HARNESS_CHAIN`, else the installed
   * CLIs that have a credential and are neither opt-in nor deprecated. Rejects `unavailable` when there is none.
   */
  chain<Id extends RuntimeName>(members?: readonly ChainMember<Id>[], options?: FailoverOptions): Promise<Chain>;
  /** What `install` would do. Runs nothing. */
  installPlan<Id extends RuntimeName>(id: CheckedName<Id>, options?: Pick<InstallOptions, "prefix">): InstallPlan;
  /** Installs one after another and says what landed. A failure is a result; only an abort rejects. */
  install<Id extends RuntimeName>(ids: readonly CheckedName<Id>[], options?: InstallOptions): Promise<InstallResult[]>;
  /** What `login` would do, and how to use an API key instead. Runs nothing. */
  loginPlan<Id extends RuntimeName>(id: CheckedName<Id>): LoginPlan;
  /** Drives the CLI's own sign-in. It starts when you iterate. */
  login<Id extends RuntimeName>(id: CheckedName<Id>, options?: LoginOptions): Login;
}
