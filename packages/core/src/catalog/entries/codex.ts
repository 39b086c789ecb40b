import type { CatalogEntry } from "../entry.ts";

export const codex: CatalogEntry = {
  id: "codex",
  label: "OpenAI Codex",
  aliases: ["codex-cli"],
  provider: "openai",
  binary: "codex",
  verified: "0.177.3",
  install: { channel: "npm", package: "@openai/codex" },
  login: { flow: "callback", args: ["login"], subscription: true },
  auth: { keyVariable: "CODEX_API_KEY", keySources: ["CODEX_API_KEY"], baseUrlSources: ["OPENAI_BASE_URL"] },
  home: { path: "~/.codex", variable: "CODEX_HOME", login: ["auth.json"], sessions: ["sessions/"] },
  terms: "OpenAI has not said whether a third-party product may use a ChatGPT login. An API key is the supported way.",
  families: ["gpt-", "o1", "o3", "o4", "codex"],
  models: ["gpt-6.3-astra", "gpt-6.2-sol", "gpt-6.2-astra", "gpt-6-astra", "gpt-5.5"],
  modelSelection: { form: "flag", flag: "-m" },
  efforts: {
    levels: ["low", "medium", "high", "xhigh"],
    models: { "^gpt-6": ["low", "medium", "high", "xhigh", "max"] },
  },
  features: { system: true, resume: true, images: true, output: true, mcp: true, baseUrl: true, usage: true },
  permissions: { "read-only": ["native"], "workspace-write": ["native"] },
  probes: {
    status: { args: ["login", "status"], signedIn: "^Logged in", signedOut: "^Not logged in" },
    models: {
      args: ["debug", "models", "--bundled"],
      list: "models",
      where: { visibility: "list" },
      id: "slug",
      label: "display_name",
      efforts: "supported_reasoning_levels.*.effort",
      contextTokens: "context_window",
    },
  },
  args: ["exec", "--json", "--skip-git-repo-check", "--ignore-user-config"],
};
