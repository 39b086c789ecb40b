import type { ErrorPattern } from "@understudy/core";
import type { Dispatcher } from "undici";
import type { BaseUrl } from "./base-url.ts";

/** Everything needed to call one API with one credential, and to report on it. */
export interface Connection {
  /** The runtime's id. */
  readonly id: string;
  readonly provider: string;
  readonly base: BaseUrl;
  readonly headers: Readonly<Record<string, string>>;
  readonly secrets: readonly string[];
  readonly failures?: readonly ErrorPattern[] | undefined;
  readonly dispatcher: Pick<Dispatcher, "dispatch"> | undefined;
}
