import { join } from "node:path";
import { followedPool } from "@understudy/accounts/internal";
import type { StateStore, Warning } from "@understudy/core";
import type { Override } from "../overrides/harness-config.ts";
import type { RegistryOptions } from "../registry/definition.ts";
import { Runtimes } from "../registry/runtimes.ts";
import { readModelFile } from "./model-file.ts";
import { readRuntimeSections } from "./runtime-sections.ts";

export interface HomeRuntimes {
  readonly runtimes: Runtimes;
  /** Those of config.toml and of the environment's overrides. */
  readonly warnings: readonly Warning[];
}

/** What a home's config.toml says, under whatever `options` say. Writes nothing. */
export function homeRuntimes(
  dir: string,
  store: StateStore,
  options: RegistryOptions,
  defined?: ReadonlyMap<string, Override>,
): HomeRuntimes {
  const { pool, cooldownMs, warnings } = followedPool(dir, store);
  const warn = (warning: Warning): void => void warnings.push(warning);
  const { sections, prices } = readRuntimeSections(dir, warn);
  const runtimes = new Runtimes(
    {
      ...options,
      store,
      accounts: options.accounts ?? pool,
      cooldownMs: options.cooldownMs ?? cooldownMs,
      folders: [options.folders ?? [], join(dir, "bin")].flat(),
    },
    sections,
    defined,
  );
  runtimes.prices = prices;
  runtimes.modelTable = readModelFile(dir, warn);
  return { runtimes, warnings: [...warnings, ...runtimes.warnings] };
}
