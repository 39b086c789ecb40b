import { overrideEntry } from "@understudy/core/catalog";
import { openRelay } from "@understudy/relay/internal";
import type { SignIn } from "../account/sign-in.ts";
import type { Cli, CliRelay, CliTurn } from "../flow/driver.ts";
import type { RelayRoute } from "./relay-route.ts";
import { RelayedTurn } from "./relayed-turn.ts";

/** A CLI and its sign-in as the process is to see them, with the relay in the vendor's place. */
export interface Relayed {
  readonly cli: Cli;
  readonly signIn: SignIn;
  readonly relay: CliRelay;
}

export async function openRelayed(
  cli: Cli,
  signIn: SignIn,
  { endpoint, key }: RelayRoute,
  defer: CliTurn["defer"],
): Promise<Relayed> {
  const { entry, options } = cli;
  const { baseUrlVariable, ownEndpoints = "" } = entry.auth ?? {};
  const provider = new RegExp(ownEndpoints, "i").test(endpoint) ? signIn.provider : "";
  const { url, port, token, serve, close } = await openRelay({ runtime: entry.label ?? entry.id, provider, endpoint });
  defer(close);

  const given = Object.entries(options.env ?? {});
  const env = Object.fromEntries(given.filter(([name, value]) => name !== baseUrlVariable && value?.trim() !== key));
  const parts = signIn.baseUrl === undefined ? entry.relay?.parts : undefined;
  const variables = Object.fromEntries(Object.keys(signIn.variables).map((name) => [name, token]));
  let latest: RelayedTurn | undefined;
  const watch: CliRelay["watch"] = (turn, report) => {
    latest = new RelayedTurn({ turn, report, serve, provider: signIn.provider, key });
    return latest;
  };
  return {
    cli: { ...cli, entry: overrideEntry(entry, { parts }), options: { ...options, env } },
    signIn: { ...signIn, credential: { apiKey: token }, variables, baseUrl: url },
    relay: { port, watch, hostRefused: (message) => latest?.hostRefused(message) },
  };
}
