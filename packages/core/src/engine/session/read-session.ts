import { isRecord } from "../../contract/json.ts";
import type { Message } from "../../contract/session.ts";
import { USAGE_FIELDS } from "../../contract/usage.ts";

/** Ten times what `nextSession` ever writes. */
const MAX_MESSAGES = 2000;
const MAX_CHARACTERS = 1_000_000;

/** Never a flag, a path or a shell word. */
export const SAFE_ID: RegExp = /^[A-Za-z0-9][\w.:-]{0,199}$/;

export function isMessage(value: unknown): value is Message {
  return isRecord(value) && (value.role === "user" || value.role === "assistant") && typeof value.text === "string";
}

/** What is wrong with a stored session, if anything. It may have come back from a browser. */
export function sessionProblem(session: unknown): string | undefined {
  const fault = faultOf(session);
  return fault && `The session ${fault}. Pass a response's session as it was, or leave it out to start afresh.`;
}

function faultOf(session: unknown): string | undefined {
  if (!isRecord(session)) return "is not an object";
  if (typeof session.version !== "number") return "has no version";
  if (session.version !== 1) return `has version ${session.version}, and this release reads version 1`;
  if (!isSafeId(session.id)) return "has no valid id";
  const { transcript, vendor } = session;
  if (!Array.isArray(transcript)) return "has no transcript";
  if (transcript.length > MAX_MESSAGES) return `has more than ${MAX_MESSAGES} messages`;
  if (!Array.from(transcript).every(isMessage)) return "has a message that is not { role, text }";
  const characters = transcript.reduce((sum: number, { text }: Message) => sum + text.length, 0);
  if (characters > MAX_CHARACTERS) return `has more than ${MAX_CHARACTERS} characters`;
  return vendor === undefined || isVendorSession(vendor) ? undefined : "has a damaged vendor record";
}

function isSafeId(value: unknown): boolean {
  return typeof value === "string" && SAFE_ID.test(value);
}

function isVendorSession(vendor: unknown): boolean {
  if (!isRecord(vendor) || !isSafeId(vendor.id)) return false;
  if (typeof vendor.runtime !== "string" || typeof vendor.binding !== "string") return false;
  if (vendor.totals === undefined) return true;
  if (!isRecord(vendor.totals)) return false;
  const { usage, costUsd } = vendor.totals;
  return isRecord(usage) && [costUsd, ...USAGE_FIELDS.map((field) => usage[field])].every(isAmount);
}

function isAmount(value: unknown): boolean {
  return value === undefined || (typeof value === "number" && Number.isFinite(value) && value >= 0);
}
