import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claude, codex, gemini, grok } from "@understudy/runtime-bespoke";
import { genericCli } from "@understudy/runtime-cli-generic";
import { vi } from "vitest";
import { scratch } from "../../../test/real/harness.ts";
import { signInService, type Tokens } from "../../../test/real/sign-in-service.ts";
import { writeFiles } from "../../runtime-cli-generic/test/live.ts";
import { serve } from "./live.ts";

const GROK_CLIENT = { oidc_issuer: "https://auth.x.ai", oidc_client_id: "b1a00492-073a-47ea-816f-4c329264a828" };
const iso = (time: number) => new Date(time).toISOString();

/** What each CLI's own sign-in leaves. Qwen and Copilot store a key that is never renewed. */
export const LOGINS = {
  claude: {
    create: claude,
    file: ".claude/.credentials.json",
    login: ({ access, refresh, expiresAt }: Tokens) => ({
      claudeAiOauth: {
        accessToken: access,
        refreshToken: refresh,
        expiresAt,
        scopes: ["user:inference", "user:profile"],
        subscriptionType: "max",
      },
    }),
  },
  codex: {
    // The scripted server cannot read zstd.
    create: (options) => codex({ ...options, extraArgs: ["--disable", "enable_request_compression"] }),
    file: ".codex/auth.json",
    login: ({ access, refresh, expiresAt }: Tokens) => ({
      auth_mode: "chatgpt",
      tokens: { id_token: access, access_token: access, refresh_token: refresh, account_id: "mine" },
      last_refresh: iso(expiresAt - 3_600_000),
    }),
  },
  gemini: {
    create: (options) => gemini({ ...options, model: "gemini-2.5-pro" }),
    file: ".gemini/oauth_creds.json",
    isReusable: true,
    login: ({ access, refresh, expiresAt }: Tokens) => ({
      access_token: access,
      refresh_token: refresh,
      expiry_date: expiresAt,
    }),
  },
  grok: {
    create: grok,
    file: ".grok/auth.json",
    login: ({ access, refresh, expiresAt }: Tokens) => ({
      [`${GROK_CLIENT.oidc_issuer}::${GROK_CLIENT.oidc_client_id}`]: {
        ...GROK_CLIENT,
        auth_mode: "oidc",
        user_id: "mine",
        key: access,
        refresh_token: refresh,
        create_time: iso(expiresAt - 3_600_000),
        expires_at: iso(expiresAt),
      },
    }),
  },
  kimi: {
    create: (options) => genericCli("kimi", options),
    file: ".kimi-code/credentials/kimi-code.json",
    login: ({ access, refresh, expiresAt }: Tokens) => ({
      access_token: access,
      refresh_token: refresh,
      expires_at: Math.floor(expiresAt / 1000),
      expires_in: 3600,
    }),
    settings: {
      ".kimi-code/config.toml": [
        'default_model = "kimi-code/kimi-for-coding"',
        '[providers."managed:kimi-code"]\ntype = "kimi"\nbase_url = "https://api.kimi.com/coding/v1"\napi_key = ""',
        'oauth = { storage = "file", key = "oauth/kimi-code" }',
        '[models."kimi-code/kimi-for-coding"]\nprovider = "managed:kimi-code"\nmodel = "kimi-for-coding"\nmax_context_size = 100000\n',
      ].join("\n"),
    },
  },
  opencode: {
    create: (options) => genericCli("opencode", { ...options, model: "openai/gpt-5.5" }),
    file: ".local/share/opencode/auth.json",
    login: ({ access, refresh, expiresAt }: Tokens) => ({
      openai: { type: "oauth", access, refresh, expires: expiresAt, accountId: "mine" },
    }),
  },
};

/** A user who signed in an hour ago, so that the access token has expired. */
export async function signedIn(id: string, options = {}) {
  const { create, file, login, settings, isReusable } = LOGINS[id];
  const { root, home, workspace, outside } = scratch();
  vi.stubEnv("HOME", home);
  const server = await serve(["Done."]);
  const service = await signInService({ folder: root, modelUrl: server.url, isReusable });
  writeFiles(home, { ...settings, [file]: login(service.tokens()) });
  const stored = () => readFileSync(join(home, file), "utf8");
  return {
    root,
    outside,
    home,
    cwd: workspace,
    server,
    service,
    stored,
    runtime: create({ env: service.env, ...options }),
  };
}
