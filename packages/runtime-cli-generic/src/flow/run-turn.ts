import type { TurnEvent, TurnRequest, TurnResult } from "@understudy/core";
import type { Conclusion, Events } from "./conclude.ts";
import type { Cli } from "./driver.ts";
import type { LiveMode } from "./live-mode.ts";
import { printTurn } from "./print-turn.ts";

/** The one flow of every CLI: a start, and another if its session was lost or its driver asks. */
export async function* runTurn(cli: Cli, live: LiveMode, first: TurnRequest): Events<TurnResult> {
  const events: TurnEvent[] = [];
  const warned = new Set<string>();
  const warn = (code: string, message: string): void => {
    if (!warned.has(message)) events.push({ type: "warning", code, message });
    warned.add(message);
  };
  let request = first;
  let rerun = false;
  while (true) {
    const start = { request, events, rerun, warn };
    const liveFlow = await live.flowFor(request);
    const conclusion: Conclusion = yield* liveFlow ? liveFlow.runTurn(start) : printTurn(cli, start);
    if (typeof conclusion === "object") return conclusion;
    if (conclusion === "rerun") rerun = true;
    else {
      warn("session_not_resumed", `${cli.entry.id} cannot resume that session, so it continues from the transcript.`);
      request = { ...request, resume: undefined };
    }
  }
}
