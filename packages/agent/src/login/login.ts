import { PassThrough } from "node:stream";
import { invalid, messageOf } from "@understudy/core/internal";
import { checkTimeout } from "../check-timeout.ts";
import { cacheKey, type Discovery } from "../discovery/cache.ts";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import type { Login, LoginEvent, LoginOptions } from "./definition.ts";
import { driveLogin } from "./drive-login.ts";
import { loginPlan } from "./login-plan.ts";

const DEFAULT_TIMEOUT_MS = 15 * 60_000;

type Ending = Omit<Extract<LoginEvent, { type: "login-end" }>, "type">;

export function startLogin(discovery: Discovery, kind: RuntimeKind, options: LoginOptions): Login {
  const { runtimes } = discovery;
  const entry = runtimes.entryOf(kind);
  const { label = kind.id } = entry;
  const { acceptRisk, configDir, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  checkTimeout(timeoutMs);
  if (configDir !== undefined && !entry.home?.variable) throw invalid(`${label} cannot keep a login in a configDir.`);
  const input = new PassThrough();
  const codes: string[] = [];
  const left = new AbortController();

  async function* signIn(): AsyncGenerator<LoginEvent, Ending> {
    const { notice, instructions, needsRiskAcceptance } = loginPlan(entry);
    if (notice) yield { type: "notice", message: notice };
    if (instructions) return { outcome: "manual", message: instructions };
    if (needsRiskAcceptance && acceptRisk !== true) {
      const message = `Signing in to ${label} uses a subscription. Accept the risk to go on, or use an API key.`;
      return { outcome: "risk-not-accepted", message };
    }
    const binary = runtimes.binaryOf(kind);
    if (!binary) return { outcome: "failed", message: `${label} is not installed. Install it, then sign in.` };

    const timeout = AbortSignal.timeout(timeoutMs);
    const signal = AbortSignal.any([left.signal, timeout, ...(options.signal ? [options.signal] : [])]);
    let problem: string | undefined;
    try {
      const settings = runtimes.settingsOf(kind, { configDir });
      problem = yield* driveLogin({ entry, binary, settings, input, codes, signal });
    } catch (error) {
      options.signal?.throwIfAborted();
      problem = timeout.aborted ? `It was not finished in ${timeoutMs / 1000} s.` : messageOf(error);
    }
    if (problem !== undefined) return { outcome: "failed", message: `Signing in to ${label} failed. ${problem}` };
    await forgetSignedOut(discovery, kind, configDir);
    return { outcome: "signed-in", message: `Signed in to ${label}.` };
  }

  async function* allEvents(): AsyncGenerator<LoginEvent, undefined> {
    const ending = yield* signIn();
    if (!left.signal.aborted) yield { type: "login-end", ...ending };
  }

  const events = allEvents();
  return {
    submit(typed: string): void {
      const code = String(typed).trim();
      if (!/^[!-~]+$/.test(code)) throw invalid("Paste the code exactly as the page shows it: one word, no spaces.");
      codes.push(code);
      input.write(`${code}\n`);
    },
    [Symbol.asyncIterator]: () => ({
      next: () => events.next(),
      // A generator's own return() would queue behind a next() that is waiting for the user.
      return() {
        left.abort();
        return events.return(undefined);
      },
    }),
  };
}

/** A login in the OS keyring changes no file, so nothing else would lift its block or refresh its cached status. */
async function forgetSignedOut({ runtimes, cache }: Discovery, kind: RuntimeKind, configDir?: string): Promise<void> {
  await cache.forget(cacheKey("status", runtimes, kind, await runtimes.pooled(kind).describe()));
  const own = runtimes.pooled(kind, { configDir, useAccounts: false });
  const health = await own.health().catch(() => []);
  if (health.some(({ kind: failure }) => failure === "auth")) await own.resetHealth();
}
