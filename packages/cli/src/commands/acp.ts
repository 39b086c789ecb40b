import { serveAcp } from "@understudy/acp";
import { checkRequest } from "@understudy/core/internal";
import { EXIT } from "../exit-codes.ts";
import { type Invocation, invalid } from "../invocation.ts";
import { type ChainFlags, openAgent, settingsOf } from "../run/chain-flags.ts";
import { note } from "../terminal/output.ts";

interface AcpFlags extends ChainFlags {
  /** False with `--no-ask`. */
  readonly ask: boolean;
}

export async function acp(invocation: Invocation<AcpFlags>): Promise<number> {
  const { flags, signal } = invocation;
  if (flags.cwd !== undefined) throw invalid("acp takes no --cwd: the client names each session's folder.");
  const { prompt: _, cwd, ...request } = checkRequest({ ...settingsOf(flags), prompt: "(none yet)" }, "understudy");
  const { agent } = await openAgent(invocation, { isConversation: true });
  const { store } = await invocation.home();
  const onWarning = ({ message }: { readonly message: string }): void => note(`warning: ${message}`, "yellow");
  await serveAcp(agent, { store, request, ask: flags.ask, signal, onWarning });
  return signal.aborted ? EXIT.interrupted : EXIT.ok;
}
