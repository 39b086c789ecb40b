import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { isRecord, messageOf } from "@understudy/core/internal";
import { checkScript, stepOf } from "../script-step.ts";
import { composeReply, type HttpReply, rawReply } from "./compose-reply.ts";
import type { Json } from "./protocols/wire.ts";
import { exchangeOf, now, recordOf } from "./read-request.ts";
import type { ModelRequest, RecordedRequest, ScriptedReply, ServerScript } from "./script.ts";
import { sendReply } from "./send-reply.ts";
import { housekeepingReply, serviceReply } from "./side-requests.ts";

export interface ScriptedServerOptions {
  /** The ids in its model lists. Default: none. */
  readonly models?: readonly string[];
}

export interface ScriptedServer {
  /** `http://127.0.0.1:PORT`. A path's end picks the protocol, so this is a `baseUrl` with or without `/v1`. */
  readonly url: string;
  /** The model requests that the script answered, oldest first. */
  readonly requests: readonly ModelRequest[];
  /** All others, such as a CLI's titles, key checks and token counts. They take no reply from the script. */
  readonly sideRequests: readonly RecordedRequest[];
  /** Starts a new script from its first reply, and empties both records. */
  play(script: ServerScript): void;
  /** Resolves when the next model request arrives. */
  nextRequest(): Promise<ModelRequest>;
  /** Drops every connection. Rejects with the first error that the script threw, so that none goes unseen. */
  close(): Promise<void>;
}

/** Starts a model API on a free loopback port that answers from `script`. It accepts any key. */
export async function scriptedServer(
  script: ServerScript = ["Hello from the scripted model."],
  { models = [] }: ScriptedServerOptions = {},
): Promise<ScriptedServer> {
  checkScript(script);
  const requests: ModelRequest[] = [];
  const sideRequests: RecordedRequest[] = [];
  const waiting: ((request: ModelRequest) => void)[] = [];
  const scriptErrors: unknown[] = [];
  let current = script;

  async function replyTo(recorded: RecordedRequest): Promise<[RecordedRequest, HttpReply, ScriptedReply?]> {
    const exchange = exchangeOf(recorded);
    const housekeeping = exchange && housekeepingReply(exchange);
    if (!exchange || housekeeping) {
      sideRequests.push(recorded);
      return [recorded, housekeeping ? composeReply(housekeeping, exchange) : rawReply(serviceReply(recorded, models))];
    }
    const { request } = exchange;
    const index = requests.push(request) - 1;
    for (const resolve of waiting.splice(0)) resolve(request);
    try {
      const reply = await stepOf<ModelRequest, ScriptedReply>(current, request, index);
      return [request, composeReply(reply, exchange), reply];
    } catch (error) {
      scriptErrors.push(error);
      throw new Error(`The script failed: ${messageOf(error)}`);
    }
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const [record, http, reply] = await replyTo(recordOf(incoming, await bodyOf(incoming)));
      if (await sendReply(response, http, reply)) Object.assign(record, { repliedAt: now() });
    } catch (error) {
      // A 400, because clients retry a 500 for minutes.
      if (response.headersSent) response.destroy();
      else await sendReply(response, rawReply({ status: 400, body: { error: { message: messageOf(error) } } }));
    }
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, serve);
  server.on("upgrade", (incoming, socket) => {
    sideRequests.push(recordOf(incoming, {}));
    // Codex falls back to HTTP at once on this status, and only after seconds on any other.
    socket
      .on("error", () => {})
      .end("HTTP/1.1 426 Upgrade Required\r\nconnection: close\r\n\r\n", () => socket.destroy());
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    sideRequests,
    play(next: ServerScript): void {
      checkScript(next);
      current = next;
      requests.length = 0;
      sideRequests.length = 0;
    },
    nextRequest: (): Promise<ModelRequest> => new Promise((resolve) => waiting.push(resolve)),
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (scriptErrors.length > 0) throw scriptErrors.splice(0)[0];
    },
  };
}

async function bodyOf(incoming: IncomingMessage): Promise<Json> {
  const body: unknown = JSON.parse((await text(incoming)) || "{}");
  if (!isRecord(body)) throw new TypeError("The request's body is not a JSON object.");
  return body;
}
