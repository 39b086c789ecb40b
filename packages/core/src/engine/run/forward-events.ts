import type { AgentResponse } from "../../contract/response.ts";
import type { AgentRun } from "../../contract/runtime.ts";
import type { EventSink } from "./event-channel.ts";

/** Passes an inner run's events on, at the reader's pace and without its `run-end`, and returns its response. */
export async function forwardEvents<T>(run: AgentRun<T>, scope: EventSink): Promise<AgentResponse<T>> {
  for await (const event of run) {
    if (event.type === "run-end") continue;
    scope.emit(event);
    const readerBehind = scope.drained();
    if (readerBehind) await readerBehind;
  }
  return run.response;
}
