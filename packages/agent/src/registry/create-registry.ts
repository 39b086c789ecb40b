import { DiscoveryCache } from "../discovery/cache.ts";
import { inferModel } from "../discovery/infer-model.ts";
import { discoverModels } from "../discovery/models.ts";
import { detect, statusOf } from "../discovery/status.ts";
import { installAll } from "../install/install.ts";
import { installPlan } from "../install/install-plan.ts";
import { startLogin } from "../login/login.ts";
import { loginPlan } from "../login/login-plan.ts";
import { buildChain } from "./build-chain.ts";
import type { Registry, RegistryOptions } from "./definition.ts";
import { Runtimes } from "./runtimes.ts";

/**
 * Finds, builds, installs and signs in to runtimes by id. Starts nothing and reads no file. Throws `invalid_request`
 * for a bad option or an invalid `AGENT_HARNESS_CONFIG`.
 */
export function createRegistry(options: RegistryOptions = {}): Registry {
  return registryOf(new Runtimes(options), options.cacheMs);
}

export function registryOf(runtimes: Runtimes, cacheMs: number | undefined): Registry {
  const { table, warnings } = runtimes;
  const discovery = { runtimes, cache: new DiscoveryCache(runtimes.store, cacheMs) };
  return {
    entries: table.catalog.map((kind) => runtimes.entryOf(kind)),
    ids: table.ids,
    warnings,
    detect: (options = {}) => detect(discovery, options),
    status: async (id, options = {}) => statusOf(discovery, table.get(id), options),
    models: async (id, options = {}) => discoverModels(discovery, table.get(id), options),
    infer: (model) => inferModel(table, model),
    runtime: (id, settings) => runtimes.leaf(table.get(id), settings),
    chain: (members, options) => buildChain(runtimes, members, options),
    installPlan: (id, options = {}) => installPlan(runtimes.entryOf(table.get(id)), options.prefix),
    install: (ids, options = {}) => installAll(runtimes, ids, options),
    loginPlan: (id) => loginPlan(runtimes.entryOf(table.get(id))),
    login: (id, options = {}) => startLogin(discovery, table.get(id), options),
  };
}
