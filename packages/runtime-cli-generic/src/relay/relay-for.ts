import { AgentError, type TurnRequest } from "@understudy/core";
import { overrideEntry } from "@understudy/core/catalog";
import { checkSandbox, obstacleToEnclosure } from "@understudy/process/internal";
import type { SignIn } from "../account/sign-in.ts";
import type { Cli, CliRelay, CliTurn } from "../flow/driver.ts";
import { relayRoute } from "./relay-route.ts";

/** A CLI and its sign-in as its process is to see them: with the relay in the vendor's place, if the run has one. */
export async function relayFor(
  cli: Cli,
  signIn: SignIn,
  { confine }: TurnRequest,
  { warn, defer }: Pick<CliTurn, "warn" | "defer">,
): Promise<{ readonly cli: Cli; readonly signIn: SignIn; readonly relay?: CliRelay }> {
  if (!confine && !cli.options.relay) return { cli, signIn };
  const { label = cli.entry.id } = cli.entry;
  const route = relayRoute(cli, signIn);
  const obstacle = typeof route === "string" ? `it ${route}` : confine && (await obstacleOfMachine());
  if (confine && obstacle) {
    const message = `${label} cannot be confined: ${obstacle}. Otherwise leave out confine, or use another runtime.`;
    throw new AgentError({ kind: "unsupported", message });
  }
  if (typeof route === "string") {
    warn("relay_bypassed", `${label} goes straight to its vendor: it ${route}.`);
    return { cli, signIn };
  }
  // The user's own home for it holds a login, and every other conversation.
  const entry = confine && cli.entry.home ? overrideEntry(cli.entry, { home: { private: true } }) : cli.entry;
  const { openRelayed } = await import("./open-relayed.ts");
  return openRelayed({ ...cli, entry }, signIn, route, defer);
}

async function obstacleOfMachine(): Promise<string | undefined> {
  const obstacle = obstacleToEnclosure();
  if (obstacle) return obstacle;
  const sandbox = await checkSandbox();
  return sandbox.works ? undefined : sandbox.reason;
}
