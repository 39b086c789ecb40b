import type { LoginFlow } from "@understudy/core/catalog";

/** How to get and give a provider's API key, which needs no sign-in and is the recommended way. */
export interface ApiKeyHint {
  readonly provider: string;
  readonly label: string;
  readonly variable: string;
  /** How its keys usually start. */
  readonly prefixes: readonly string[];
  readonly consoleUrl: string;
}

export interface LoginPlan {
  readonly runtime: string;
  readonly flow: LoginFlow["flow"];
  /** The CLI's own command, as a person would type it. */
  readonly command?: string;
  /** It signs in to a consumer subscription: show `notice`, and pass `acceptRisk` only once the user has agreed. */
  readonly needsRiskAcceptance: boolean;
  readonly notice?: string;
  readonly apiKey?: ApiKeyHint;
  /** What to do by hand. Set when `login` cannot drive this flow. */
  readonly instructions?: string;
}

export interface LoginOptions {
  /** The user has read the notice and accepts it. Without this, a subscription login starts no process. */
  readonly acceptRisk?: boolean | undefined;
  /** Keeps the login in this folder, for an account's `configDir`. Default: the CLI's own. */
  readonly configDir?: string | undefined;
  /** Default 15 minutes. */
  readonly timeoutMs?: number | undefined;
  /** Ends the CLI; the loop then throws the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

/** JSON-safe. The union may grow. */
export type LoginEvent =
  /** Something to read: the vendor's terms, or the CLI's reply to a code. */
  | { readonly type: "notice"; readonly message: string }
  /** The page for the user to open. Always http or https. */
  | { readonly type: "url"; readonly url: string }
  /** The code for the user to enter or confirm on that page. */
  | { readonly type: "code"; readonly code: string }
  /** The page will show a code: give it to `submit`. Comes again when the CLI turns one down. */
  | { readonly type: "code-request" }
  /** Always the last event. */
  | {
      readonly type: "login-end";
      readonly outcome: "signed-in" | "risk-not-accepted" | "manual" | "failed";
      readonly message: string;
    };

/** Leaving the loop ends the CLI, even while it is waiting. */
export interface Login extends AsyncIterable<LoginEvent> {
  /** Answers a `code-request`. Throws `invalid_request` for an empty code, or one with spaces inside. */
  submit(code: string): void;
}
