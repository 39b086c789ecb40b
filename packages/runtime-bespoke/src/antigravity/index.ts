import { AgentError, type AgentRuntime } from "@understudy/core";
import { CATALOG, overrideEntry } from "@understudy/core/catalog";
import { type CliOptions, type CliTurn, cliRuntime } from "@understudy/runtime-cli-generic/internal";
import { AntigravityDecoder } from "./decoder.ts";
import { planAntigravity } from "./plan.ts";
import { type AuthMode, prepareSettings } from "./settings.ts";

export interface AntigravityOptions extends CliOptions {
  /**
   * `api_key` runs on a Gemini API key, and `login` on the Google sign-in. Either one changes the settings that every
   * `agy` of this OS user shares. Default: that setting is left as it is, and no key is passed.
   */
  readonly auth?: AuthMode | undefined;
}

const KEY_ONLY = { auth: { keyring: null, ignoreEnvironment: null, loginOutranksKey: null } };
const NO_KEYS = { GEMINI_API_KEY: undefined, GOOGLE_API_KEY: undefined };

/**
 * Google Antigravity, run headless. Unverified: it is written from the vendor's documentation. Each run trusts its
 * folder and allows our tools in the user's `agy` settings. Throws `invalid_request` for an unknown `auth`, and for an
 * `apiKey` without `auth: "api_key"`.
 */
export function antigravity(options: AntigravityOptions = {}): AgentRuntime {
  const auth = checkedAuth(options);
  const usesKey = auth === "api_key";
  const settingsProblems = new WeakMap<CliTurn, string | undefined>();
  return cliRuntime(
    overrideEntry(CATALOG.antigravity, usesKey ? KEY_ONLY : undefined),
    usesKey ? options : { ...options, env: { ...options.env, ...NO_KEYS } },
    {
      ownOptions: { auth: true },
      async plan(turn: CliTurn): ReturnType<typeof planAntigravity> {
        const invocation = await planAntigravity(turn);
        settingsProblems.set(turn, await prepareSettings(turn, auth));
        return invocation;
      },
      decode: (turn, report) => new AntigravityDecoder(turn, report, settingsProblems.get(turn)),
    },
  );
}

function checkedAuth({ auth, apiKey }: AntigravityOptions): AuthMode | undefined {
  const refuse = (message: string): AgentError =>
    new AgentError({ kind: "invalid_request", runtime: "antigravity", message });
  if (auth !== undefined && auth !== "api_key" && auth !== "login") {
    throw refuse(`The auth of antigravity must be "api_key" or "login", not ${JSON.stringify(auth)}.`);
  }
  if (apiKey?.trim() && auth !== "api_key") {
    throw refuse('Antigravity uses an apiKey only with auth: "api_key", which also moves your own agy to API keys.');
  }
  return auth;
}
