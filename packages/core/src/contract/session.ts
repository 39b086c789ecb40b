import type { Spend } from "./usage.ts";

export interface Message {
  readonly role: "user" | "assistant";
  readonly text: string;
}

/**
 * A conversation so far: JSON that you store and pass to the next request, on any runtime.
 * It is read as untrusted input, and never chooses a directory or an account.
 */
export interface Session {
  readonly version: 1;
  /** Names the conversation; the same on every turn. */
  readonly id: string;
  /** The latest turns as plain text, for a runtime that cannot resume the vendor's own session. */
  readonly transcript: readonly Message[];
  readonly vendor?: VendorSession;
}

/** The vendor's own session, resumed only where `binding` matches. */
export interface VendorSession {
  readonly runtime: string;
  readonly id: string;
  /** A digest of this record with the endpoint, credential, tenant and directory that it was made under. */
  readonly binding: string;
  /** The vendor's running totals, for a CLI that reports them cumulatively over resumes. */
  readonly totals?: Spend;
}
