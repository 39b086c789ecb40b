import { createHash } from "node:crypto";
import type { TurnRequest, TurnResult } from "@understudy/core";
import { jsonSchemaOf } from "@understudy/core/internal";
import { signInFor } from "../account/describe.ts";
import { isLoginDue } from "../account/login-expiry.ts";
import type { Cli } from "../flow/driver.ts";

/** What may differ between two turns on one connection. Any other field of a request keeps them apart. */
const OF_ONE_TURN: ReadonlySet<string> = new Set<keyof TurnRequest>([
  "prompt",
  "history",
  "images",
  "wholeRecord",
  "resume",
  "signal",
  "deadline",
  "maxCostUsd",
  "patience",
  "inbox",
]);

/** The same for two requests only if their conversation, credential, tenant, folder, access and settings are. */
export function connectionKey(cli: Cli, request: TurnRequest): string {
  const { credentials, approve, tools = {}, ...rest } = request;
  const fields = Object.entries(rest).filter(([name, value]) => value !== undefined && !OF_ONE_TURN.has(name));
  const signIn = signInFor(cli, credentials, request.model);
  const facts = [
    fields.sort(([a], [b]) => (a < b ? -1 : 1)),
    signIn,
    // Only a new connection waits for its turn to renew a login.
    isLoginDue(cli.entry, signIn, request.model),
    approve !== undefined,
    Object.entries(tools).map(([name, tool]) => [name, tool.description, tool.readOnly, jsonSchemaOf(tool.input)]),
  ];
  return createHash("sha256").update(JSON.stringify(facts)).digest("hex");
}

/** Where a conversation stands for a connection: in which session of the vendor's, and after which answer. */
export interface Position {
  readonly sessionId: string | undefined;
  readonly totals: TurnResult["sessionTotals"];
  readonly lastAnswer?: string;
}

/** Enough to tell two answers apart, and less than a transcript ever keeps. */
const COMPARED_CHARACTERS = 200;

export function positionAfter({ sessionId, sessionTotals, text }: TurnResult): Position {
  return { sessionId, totals: sessionTotals, lastAnswer: text.trim().slice(0, COMPARED_CHARACTERS) };
}

export function positionBefore({ resume }: TurnRequest): Position {
  return { sessionId: resume?.id, totals: resume?.totals };
}

/** Another process may have taken a turn in the same session meanwhile, which this one would not know of. */
export function continuesFrom({ sessionId, totals, lastAnswer }: Position, { resume, history }: TurnRequest): boolean {
  if (!resume) return sessionId === undefined && lastAnswer === undefined;
  if (resume.id !== sessionId) return false;
  if (totals) return figuresOf(totals) === figuresOf(resume.totals);
  const seen = history.slice(0, history.length - resume.unseen.length);
  return lastAnswer === undefined || Boolean(seen.at(-1)?.text.includes(lastAnswer));
}

function figuresOf(totals: Position["totals"]): string {
  return String([totals?.costUsd, totals?.usage.inputTokens, totals?.usage.outputTokens]);
}
