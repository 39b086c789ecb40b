import type { CatalogEntry } from "../entry.ts";

export const gemini: CatalogEntry = {
  id: "gemini",
  label: "Gemini CLI",
  aliases: ["gemini-cli"],
  provider: "gemini",
  binary: "gemini",
  verified: "0.72.0",
  install: { channel: "npm", package: "@google/gemini-cli" },
  login: { flow: "terminal", subscription: true },
  auth: {
    keyVariable: "GEMINI_API_KEY",
    baseUrlVariable: "GOOGLE_GEMINI_BASE_URL",
    baseUrlSources: ["GOOGLE_GEMINI_BASE_URL"],
  },
  home: {
    path: "~",
    variable: "GEMINI_CLI_HOME",
    login: [".gemini/oauth_creds.json"],
    sessions: [".gemini/tmp/"],
    private: true,
  },
  terms:
    "Google has blocked third-party products from using consumer subscriptions since March 2026, and has suspended accounts over it. Use an API key.",
  deprecated: "Gemini CLI has not served individual accounts since 18 June 2026. Use antigravity, or the Gemini API.",
  families: ["gemini"],
  models: ["gemini-3.8-flash", "gemini-3.1-pro-preview", "gemini-3.5-flash-lite", "gemini-2.5-pro"],
  needsModel: true,
  modelSelection: { form: "flag", flag: "-m" },
  efforts: { levels: [], models: { "^gemini-3": ["low", "medium", "high"] } },
  features: {
    streaming: true,
    resume: true,
    images: "read-tool",
    mcp: true,
    noTools: true,
    baseUrl: true,
    usage: true,
  },
  permissions: { "read-only": ["native"], "workspace-write": ["os-sandbox", "no-shell"] },
  promptEscapes: { command: { pattern: "^/", prefix: " " }, mentions: "backslash" },
  probes: {
    models: {
      args: ["models", "list", "-o", "json"],
      list: "",
      id: "id",
      label: "displayName",
      contextTokens: "contextLimits.inputTokens",
    },
  },
  args: ["-o", "stream-json"],
  env: { GEMINI_CLI_NO_RELAUNCH: "true" },
};
