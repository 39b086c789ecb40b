import { isRecord } from "../../contract/json.ts";

/** What an error body says, whichever vendor's shape it has. */
export interface ErrorFacts {
  /** The outermost first. */
  readonly messages: string[];
  /** Codes, types, reasons and quota ids. */
  readonly codes: string[];
  /** Those of JSON inside a sentence: an upstream's error, or a quotation from the request. */
  readonly innerCodes: string[];
  /** It points at a field of the request. */
  namesParameter?: boolean;
  /** Durations and times, as text for `parseResetTime`. */
  readonly resets: string[];
  status?: number;
}

const MESSAGE_KEYS = ["message", "error", "status_msg", "detail", "msg", "raw"];
const CODE_KEYS = ["code", "type", "status", "reason", "error_code", "error_type", "limit_source", "quotaId", "__type"];
const STATUS_KEYS = ["code", "status", "http_status", "statusCode"];
const RESET_KEYS = ["retryDelay", "resets_at", "resets_in_seconds", "reset_seconds", "X-RateLimit-Reset"];
const NESTED_KEYS = [
  ...MESSAGE_KEYS,
  "details",
  "violations",
  "metadata",
  "headers",
  "base_resp",
  "errors",
  "innererror",
];

const MAX_DEPTH = 10;
const MAX_LIST_ITEMS = 16;

/** Reads parsed JSON, JSON text, or a sentence with JSON inside it, as CLIs and gateways print their upstream's. */
export function readErrorFacts(sources: readonly unknown[]): ErrorFacts {
  const facts: ErrorFacts = { messages: [], codes: [], innerCodes: [], resets: [] };
  for (const source of sources) collect(source, facts, 0);
  return facts;
}

function collect(value: unknown, facts: ErrorFacts, depth: number): void {
  if (depth > MAX_DEPTH) return;
  if (typeof value === "string") collectText(value.trim(), facts, depth);
  else if (Array.isArray(value)) for (const item of value.slice(0, MAX_LIST_ITEMS)) collect(item, facts, depth + 1);
  else if (isRecord(value)) collectFields(value, facts, depth);
}

function collectText(text: string, facts: ErrorFacts, depth: number): void {
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}") + 1];
  const embedded = start >= 0 && end > start ? parseJson(text.slice(start, end)) : undefined;
  const isOnlyJson = embedded !== undefined && /^[\s[\]]*$/.test(text.slice(0, start) + text.slice(end));
  if (text && !isOnlyJson) facts.messages.push(text);
  const outerCount = facts.codes.length;
  collect(embedded, facts, depth + 1);
  if (!isOnlyJson) facts.innerCodes.push(...facts.codes.splice(outerCount));
}

function collectFields(fields: Record<string, unknown>, facts: ErrorFacts, depth: number): void {
  for (const key of STATUS_KEYS) {
    const status = fields[key];
    if (typeof status === "number" && status >= 400 && status <= 599) facts.status ??= status;
  }
  facts.codes.push(...scalarsAt(fields, CODE_KEYS).filter(Boolean));
  // LiteLLM writes "None" for none.
  if (typeof fields.param === "string" && !["", "None"].includes(fields.param)) facts.namesParameter = true;
  // MiniMax's number, in the brackets that it has at the end of a message.
  facts.codes.push(...scalarsAt(fields, ["status_code"]).map((code) => `(${code})`));
  facts.resets.push(...scalarsAt(fields, RESET_KEYS));
  for (const key of NESTED_KEYS) collect(fields[key], facts, depth + 1);
}

function scalarsAt(fields: Record<string, unknown>, keys: readonly string[]): string[] {
  return keys.flatMap((key) => (["string", "number"].includes(typeof fields[key]) ? String(fields[key]) : []));
}

/** `undefined` when `text` is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
