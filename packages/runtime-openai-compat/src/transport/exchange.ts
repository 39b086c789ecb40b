import type { Transform } from "node:stream";
import { whenAborted } from "@understudy/core/internal";
import type { Dispatcher } from "undici";
import { decompressorFor } from "./decompress.ts";

/** How long to wait for the end of a body whose outcome is already known. */
const LINGER_MS = 1000;

export type ResponseHeaders = Readonly<Record<string, string | string[] | undefined>>;

export interface BodyListener {
  onData(bytes: Buffer): void;
  /** Called once, with the error if the body did not end normally. */
  onEnd(error: unknown): void;
}

/**
 * One request and its response, on undici's handler interface. That spares each chunk a trip through a Node stream,
 * which costs more than decoding it and drops what it has buffered when the connection breaks.
 */
export class Exchange implements Dispatcher.DispatchHandler {
  /** The request's body, which an error may quote. */
  sent: Buffer | undefined;
  statusCode = 0;
  headers: ResponseHeaders = {};
  /** There was a connection to write the request to. */
  wasSent = false;
  /** Resolves at the response's headers. */
  readonly started: Promise<void>;
  readonly #stopWaiting: () => void;
  #resolve!: () => void;
  #reject!: (error: unknown) => void;
  #controller: Dispatcher.DispatchController | undefined;
  #listener: BodyListener | undefined;
  #decompressor: Transform | undefined;
  /** What came in the same read as the headers, before anyone could listen. */
  #early: Buffer[] = [];
  #ending: { readonly error: Error | undefined } | undefined;
  #linger: NodeJS.Timeout | undefined;

  /** Throws the signal's reason if it has already fired. */
  constructor(signal: AbortSignal) {
    signal.throwIfAborted();
    this.started = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#stopWaiting = whenAborted(signal, () => this.hangUp());
  }

  listen(listener: BodyListener): void {
    const ending = this.#ending;
    this.#listener = listener;
    for (const bytes of this.#early.splice(0)) listener.onData(bytes);
    if (ending) listener.onEnd(ending.error);
  }

  pause(): void {
    if (this.#ending) return;
    this.#decompressor?.pause();
    if (!this.#decompressor?.writableEnded) this.#controller?.pause();
  }

  resume(): void {
    if (this.#ending) return;
    this.#decompressor?.resume();
    if (!this.#decompressor?.writableEnded) this.#controller?.resume();
  }

  /** Drops the connection, which is also what tells a server to stop generating. */
  hangUp(): void {
    if (!this.#ending) this.#breakOff(new Error("The request was cancelled."));
  }

  /** Lets the body end by itself, which keeps its connection for the next request, but not for long. */
  hangUpSoon(): void {
    this.resume();
    // The end is nearly always in the read that is being parsed, and then no timer is needed.
    queueMicrotask(() => {
      if (!this.#ending) this.#linger ??= setTimeout(() => this.hangUp(), LINGER_MS);
    });
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    // It was cancelled while connecting.
    if (this.#ending?.error) controller.abort(this.#ending.error);
    else this.wasSent = true;
  }

  onResponseStart(_controller: unknown, statusCode: number, headers: ResponseHeaders): void {
    if (statusCode < 200) return;
    this.statusCode = statusCode;
    this.headers = headers;
    this.#decompressor = decompressorFor(headers["content-encoding"])
      ?.on("data", (bytes: Buffer) => this.#deliver(bytes))
      .on("end", () => this.#end(undefined))
      .on("error", (error) => this.#breakOff(error));
    this.#resolve();
  }

  onResponseData(_controller: unknown, bytes: Buffer): void {
    if (this.#ending) return;
    if (this.#decompressor) this.#decompressor.write(bytes);
    else this.#deliver(bytes);
  }

  onResponseEnd(): void {
    if (this.#decompressor) this.#decompressor.end();
    else this.#end(undefined);
  }

  onResponseError(_controller: unknown, error: Error): void {
    this.#end(error);
  }

  #deliver(bytes: Buffer): void {
    if (this.#listener) this.#listener.onData(bytes);
    else this.#early.push(bytes);
  }

  #breakOff(error: Error): void {
    const isReceiving = !this.#decompressor?.writableEnded;
    this.#end(error);
    if (isReceiving) this.#controller?.abort(error);
  }

  #end(error: Error | undefined): void {
    if (this.#ending) return;
    this.#ending = { error };
    clearTimeout(this.#linger);
    this.#decompressor?.destroy();
    this.#stopWaiting();
    if (this.statusCode === 0) this.#reject(error);
    this.#listener?.onEnd(error);
  }
}
