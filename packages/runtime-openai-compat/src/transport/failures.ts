import { AgentError, type ErrorKind } from "@understudy/core";
import {
  classifyProviderFailure,
  isRecord,
  messageOf,
  type ProviderFailure,
  parseJson,
  parseResetTime,
  recordOf,
  redactSecrets,
  stringOf,
  truncate,
} from "@understudy/core/internal";
import type { Connection } from "./connection.ts";
import type { Exchange } from "./exchange.ts";

const MAX_SENTENCE_LENGTH = 1000;

const ADVICE: Partial<Record<ErrorKind, string>> = {
  auth: "Check the API key, and that it is for this address.",
  billing: "Add credit to the account, or use another.",
  quota_exhausted: "Wait for the quota to reset, or use another account.",
  rate_limited: "Wait and try again.",
  overloaded: "Try again shortly.",
  context_overflow: "Shorten the prompt or the history, or use a model that takes more.",
  model_not_found: "Check the model's id against listModels().",
};

const NETWORK_ADVICE: readonly (readonly [code: RegExp, advice: string])[] = [
  [/ECONNREFUSED/, "Nothing is listening there: is the server running, and the port right?"],
  [/ENOTFOUND|EAI_AGAIN/, "The host name was not found: check baseUrl and the network."],
  [/CERT|UNABLE_TO_VERIFY/, "Its certificate is not trusted: name a private authority in NODE_EXTRA_CA_CERTS."],
  [/SSL|EPROTO/, "It may not speak TLS: check https:// against http:// in baseUrl."],
  [/HEADERS_TIMEOUT|BODY_TIMEOUT/, "Raise the dispatcher's headersTimeout and bodyTimeout."],
];

/** The failure that a server reported: with an error status, or inside a 200. */
export function reportedFailure(connection: Connection, response: Exchange, body: unknown): AgentError {
  const { statusCode: status, headers } = response;
  const sent = response.sent?.toString() ?? "";
  const { provider, failures: patterns } = connection;
  const model = stringOf(recordOf(parseJson(sent)).model);
  const failure = classifyProviderFailure({ provider, model, status, headers, body, patterns, sent: () => sent });
  const isPage = typeof body === "string" && body.trimStart().startsWith("<");
  const lead = `${connection.id} got ${status < 400 ? "an error" : `HTTP ${status}`} from ${connection.base.address}`;
  const said = isPage ? describePage(connection, body) : safeSentence(connection, failure.message);

  if (!failure.isExplained && isWrongPath(status, isPage, failure.message)) {
    const message = `${lead}: ${said} No model API seems to be there: check baseUrl, and whether it should end in /v1.`;
    return new AgentError({ kind: "protocol", message });
  }
  const advice = isPage ? "A proxy or gateway may have answered in the API's place." : adviceFor(failure);
  const { kind, scope, evidence, retryAt } = failure;
  return new AgentError({ kind, scope, evidence, retryAt, message: `${lead}: ${said} ${advice}`.trim() });
}

function isWrongPath(status: number, isPage: boolean, message: string): boolean {
  return status === 405 || (status === 404 && (isPage || !/model/i.test(message))) || (isPage && status < 400);
}

export function networkFailure({ id, base }: Connection, error: unknown): AgentError {
  const code = isRecord(error) && typeof error.code === "string" ? error.code : "";
  const advice = NETWORK_ADVICE.find(([pattern]) => pattern.test(code))?.[1] ?? "Check the network and any proxy.";
  return new AgentError({
    kind: /TIMEOUT|ETIMEDOUT/.test(code) ? "timeout" : "network",
    message: `${id}'s connection to ${base.address} failed (${messageOf(error).trim() || code}). ${advice}`,
    cause: error,
  });
}

/** `what` continues "answered with". */
export function protocolFailure({ id, base }: Connection, what: string): AgentError {
  return new AgentError({ kind: "protocol", message: `${id}: ${base.address} answered with ${what}` });
}

/** One runaway reply says nothing about the next request, so it cools nothing. */
export function tooLarge({ id, base }: Connection, what: string, limit: number): AgentError {
  const message = `${id} stopped reading from ${base.address}: it sent ${what} over the limit of ${limit / 2 ** 20} MiB.`;
  return new AgentError({ kind: "protocol", scope: "request", evidence: "strong", message });
}

function adviceFor({ kind, message, retryAt }: ProviderFailure): string {
  if (retryAt === undefined) return ADVICE[kind] ?? "";
  const isStated = parseResetTime(message) !== undefined;
  return isStated ? "" : `Try again after ${new Date(retryAt).toISOString()}.`;
}

function describePage(connection: Connection, html: string): string {
  const title = /<title>([^<]{1,200})<\/title>/i.exec(html)?.[1];
  return title ? `an HTML page titled ${safeSentence(connection, title)}` : "an HTML page.";
}

/** A server's words as one sentence that is safe to log and to print. */
function safeSentence({ secrets }: Connection, text: string): string {
  const words = truncate(
    redactSecrets(text, secrets)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
    MAX_SENTENCE_LENGTH,
  );
  return /[.!?…]$/.test(words) ? words : `${words}.`;
}
