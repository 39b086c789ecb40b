import { DEFAULT_SCOPES, type ErrorEvidence } from "../../contract/error-kind.ts";
import { CODE_RULES, STATUS_CODES, VAGUE_CODES } from "./codes.ts";
import type { ErrorFacts } from "./error-body.ts";
import type { FailureRule } from "./rule.ts";
import { kindsOpenTo, ruleForStatus, VENDOR_RULES } from "./rules.ts";
import type { VendorWords } from "./vendor-words.ts";
import { ACCOUNT_WORDING, COMPLAINTS, FIXED_SENTENCES, LOOSE_WORDING, REQUEST_WORDING } from "./wording.ts";

export interface Finding extends FailureRule {
  readonly evidence: ErrorEvidence;
}

export interface Clues {
  readonly provider: string | undefined;
  readonly status: number | undefined;
  readonly facts: ErrorFacts;
  readonly words: VendorWords;
}

/** Under these, a server explains what is wrong with a request, and quotes it. */
const QUOTING_STATUSES = [400, 403, 404, 422];
/** A code in a sentence, as CLIs print them, is wording like any other. */
const ALL_WORDING = [...COMPLAINTS, ...CODE_RULES, ...ACCOUNT_WORDING, ...REQUEST_WORDING];

/** A vendor's own rule, then a code, then the status, which wording may refine where the status leaves room. */
export function weigh(clues: Clues): Finding | undefined {
  const { facts, words } = clues;
  const codes = [...facts.codes, ...facts.innerCodes.filter((code) => !words.wasSent(code))];
  const hasCode = (pattern: RegExp | undefined): boolean => codes.some((code) => pattern?.exec(code)?.[0] === code);
  const stated =
    VENDOR_RULES.find((rule) => fitsVendor(rule, clues, codes)) ?? CODE_RULES.find(({ text }) => hasCode(text));
  if (stated) return { ...stated, evidence: "strong" };

  const status =
    STATUS_CODES.find(([code]) => hasCode(code))?.[1] ??
    clues.status ??
    VAGUE_CODES.find(([code]) => hasCode(code))?.[1];
  const worded = byWording({ ...clues, status });
  if (worded) return worded;
  if (status === undefined) return withoutStatus(clues);
  const rule = ruleForStatus(status);
  if (rule.kind === "invalid_request") return { ...rule, evidence: facts.namesParameter ? "strong" : "none" };
  // A 403 may be a firewall's, or be about one file or feature that this request asked for.
  return { ...rule, evidence: status === 403 ? "weak" : "strong" };
}

/** A page comes from something in front of the API, which never looked at the key, and may dislike only this request. */
export function weighPage(status: number | undefined): Finding {
  if (status === undefined || [401, 402, 403].includes(status))
    return { kind: "network", scope: "request", evidence: "none" };
  if (status === 404 || status === 405) return { kind: "protocol", evidence: "weak" };
  const { kind } = ruleForStatus(status);
  if (kind === "invalid_request") return { kind, evidence: "none" };
  return { kind, scope: kind === "context_overflow" ? "request" : "runtime", evidence: "weak" };
}

function fitsVendor(rule: FailureRule, clues: Clues, codes: readonly string[]): boolean {
  const { provider = clues.provider, status = clues.status, text } = rule;
  if (provider !== clues.provider || status !== clues.status) return false;
  return !text || codes.some((code) => text.test(code)) || isSaid(rule, clues);
}

function byWording(clues: Clues): Finding | undefined {
  const { status, facts, words } = clues;
  const isFixed = words.find(FIXED_SENTENCES, isQuoting(status)) !== undefined;
  const open = status === undefined ? undefined : kindsOpenTo(status);
  const rule = ALL_WORDING.find((candidate) => {
    if (facts.namesParameter && status === 400 && reachesOthers(candidate) && candidate.kind !== "model_not_found")
      return false;
    const isOpen = (open?.includes(candidate.kind) ?? true) || isWrapped(candidate, clues, isFixed);
    return isOpen && isSaid(candidate, clues);
  });
  if (!rule) return undefined;
  // A server that fails on every request may well blame each of them.
  if (rule.kind === "invalid_request" && (status ?? 0) >= 500) return { ...rule, evidence: "none" };
  const statusKind = status === undefined || status === 403 ? undefined : ruleForStatus(status).kind;
  const isBorneOut =
    rule.kind === statusKind || (rule.kind === "quota_exhausted" && (status === 402 || status === 429));
  return { ...rule, evidence: isFixed || isBorneOut ? "strong" : "weak" };
}

/** Gateways pass an account's state on as a 5xx. It is then the whole message, and not a line in some trace. */
function isWrapped({ text }: FailureRule, { status = 0, facts }: Clues, isFixed: boolean): boolean {
  return status >= 500 && (isFixed || facts.messages.some((message) => text?.exec(message)?.index === 0));
}

function withoutStatus(clues: Clues): Finding | undefined {
  const byCode = (table: typeof STATUS_CODES): FailureRule[] =>
    table.map(([text, status]) => ({ ...ruleForStatus(status), text }));
  // As words, "internal" and "unavailable" say nothing.
  const vague = byCode(VAGUE_CODES.filter(([, status]) => status !== 500));
  const rule = [...byCode(STATUS_CODES), ...LOOSE_WORDING, ...vague].find((candidate) => isSaid(candidate, clues));
  return rule && { ...rule, evidence: "weak" };
}

/** Words from the request can do no harm where they only lay the failure on that request. */
function isSaid(rule: FailureRule, { words, status }: Clues): boolean {
  if (!rule.text) return false;
  return reachesOthers(rule) ? words.find(rule.text, isQuoting(status)) !== undefined : words.has(rule.text);
}

function reachesOthers({ kind, scope = DEFAULT_SCOPES[kind] }: FailureRule): boolean {
  return scope !== "request";
}

function isQuoting(status: number | undefined): boolean {
  return status !== undefined && QUOTING_STATUSES.includes(status);
}
