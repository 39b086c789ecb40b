import { type AnyMessage, type ClientConnection, client, RequestError } from "@agentclientprotocol/sdk";
import { type Fields, recordOf } from "@understudy/core/internal";

export interface PeerHandlers {
  notification(method: string, params: Fields): void;
  /** `undefined` for a method that we do not have. */
  request(method: string, params: Fields): Promise<Fields | undefined>;
}

/** The SDK's connection to an agent, over lines that are already parsed. */
export class Peer {
  readonly #handlers: PeerHandlers;
  readonly #connection: ClientConnection;
  /** The ids of our requests that have no answer yet. */
  readonly #awaited = new Set<unknown>();
  #incoming: ReadableStreamDefaultController<AnyMessage> | undefined;

  constructor(send: (message: Fields) => void, handlers: PeerHandlers) {
    this.#handlers = handlers;
    const start = (controller: ReadableStreamDefaultController<AnyMessage>): void => {
      this.#incoming = controller;
    };
    const write = (message: AnyMessage): void => {
      if ("method" in message && "id" in message) this.#awaited.add(message.id);
      send(message);
    };
    this.#connection = client({ name: "understudy" })
      .onRequest("*", async ({ method, params }) => {
        const result = await handlers.request(method, recordOf(params));
        if (result === undefined) throw RequestError.methodNotFound(method);
        return result;
      })
      .connect({ readable: new ReadableStream({ start }), writable: new WritableStream({ write }) });
  }

  /** Rejects with a `RequestError` when the agent answers with an error. */
  async request(method: string, params: Fields): Promise<Fields> {
    return recordOf(await this.#connection.agent.request(method, params));
  }

  notify(method: string, params: Fields): Promise<void> {
    return this.#connection.agent.notify(method, params);
  }

  /**
   * Notifications and stray answers stay out of the SDK. It would write to the console about any that it does not
   * expect, and it takes a turn of the event loop for each, which would hide a slow reader from the agent.
   */
  receive(message: Fields): void {
    const { id, method, params } = message;
    if (this.#connection.signal.aborted) return;
    if (typeof method === "string" && id === undefined) this.#handlers.notification(method, recordOf(params));
    else if (typeof method === "string" || this.#awaited.delete(id)) this.#incoming?.enqueue(message as AnyMessage);
  }

  close(): void {
    this.#connection.close();
  }
}
