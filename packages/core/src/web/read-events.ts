import type { ErrorKind } from "../contract/error-kind.ts";
import { isRecord } from "../contract/json.ts";
import { publicMessage } from "./to-web-event.ts";
import type { WebEvent } from "./web-event.ts";

/**
 * Reads what `sseResponse` sent. It never throws and always ends with one `run-end`: an HTTP error, a lost connection
 * and an aborted `fetch` each become one. Leaving the loop closes the connection, which aborts the run.
 */
export async function* readEvents(source: Response | Promise<Response>): AsyncGenerator<WebEvent, void, undefined> {
  let response: Response | undefined;
  try {
    response = await source;
    if (!response.ok || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
      await response.body?.cancel();
      yield failure("protocol", `The server answered with HTTP ${response.status} and no event stream.`);
      return;
    }
    for await (const line of linesOf(response)) {
      if (!line.startsWith("data:")) continue;
      const event: unknown = JSON.parse(line.slice("data:".length));
      if (!isRecord(event)) continue;
      yield event as WebEvent;
      if (event.type === "run-end") return;
    }
  } catch (error) {
    if (error instanceof Error && error.name === "AbortError")
      return yield failure("aborted", publicMessage("aborted"));
    if (error instanceof SyntaxError) return yield failure("protocol", "The server sent an event that is not JSON.");
  }
  yield failure("network", response ? "The connection was lost before the end." : "The server could not be reached.");
}

/** The page cannot know what the server had done by then. */
function failure(kind: ErrorKind, message: string): WebEvent {
  return { type: "run-end", error: { kind, message, sideEffects: true } };
}

/** With a reader, since Safari's streams are not async iterable. */
async function* linesOf({ body }: Response): AsyncGenerator<string, void, undefined> {
  if (!body) return;
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = decoder.decode(chunk.value, { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
