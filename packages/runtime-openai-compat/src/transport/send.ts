import { pathUnder } from "./base-url.ts";
import type { Connection } from "./connection.ts";
import { sharedDispatcher } from "./dispatcher.ts";
import { Exchange } from "./exchange.ts";
import { networkFailure, protocolFailure } from "./failures.ts";
import { readErrorBody } from "./read-body.ts";

const MAX_REDIRECTS = 3;

/** POSTs `body`, or GETs without one. Resolves with the response whatever its status, unless that is a redirect. */
export async function send(
  connection: Connection,
  target: string,
  body: Buffer | undefined,
  signal: AbortSignal,
  onExchange?: (exchange: Exchange) => void,
): Promise<Exchange> {
  const { base, headers } = connection;
  const method = body === undefined ? "GET" : "POST";
  let path = pathUnder(base, target);
  for (let redirects = 0; ; redirects++) {
    let response: Exchange;
    try {
      const dispatcher = connection.dispatcher ?? (await sharedDispatcher(base));
      response = new Exchange(signal);
      onExchange?.(response);
      response.sent = body;
      dispatcher.dispatch({ origin: base.origin, path, method, headers, body }, response);
      await response.started;
    } catch (error) {
      signal.throwIfAborted();
      throw networkFailure(connection, error);
    }
    const { statusCode } = response;
    if (statusCode < 300 || statusCode >= 400) return response;

    await readErrorBody(response);
    const [location, from] = [String(response.headers.location ?? ""), base.origin + path];
    const next = URL.canParse(location, from) ? new URL(location, from) : undefined;
    const keepsMethod = method === "GET" || statusCode === 307 || statusCode === 308;
    // Another origin would get the key and the prompt, and nobody chose to send them there.
    if (next?.origin !== base.origin || !keepsMethod || redirects === MAX_REDIRECTS) {
      const where = next ? next.origin + next.pathname : "an invalid address";
      throw protocolFailure(
        connection,
        `a redirect to ${where}, which was not followed. Set baseUrl to the final address.`,
      );
    }
    path = next.pathname + next.search;
  }
}
