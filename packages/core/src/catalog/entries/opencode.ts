import type { CatalogEntry } from "../entry.ts";

export const opencode: CatalogEntry = {
  id: "opencode",
  label: "OpenCode",
  provider: "opencode",
  binary: "opencode",
  verified: "1.19.5",
  install: { channel: "npm", package: "opencode-ai" },
  login: { flow: "terminal", args: ["auth", "login"] },
  auth: { keySources: ["OPENCODE_API_KEY"] },
  home: { path: "~/.local/share", variable: "XDG_DATA_HOME", login: ["opencode/auth.json"] },
  terms: "OpenCode sets no limit of its own, but each provider's terms apply. Use API keys, not a subscription.",
  models: ["anthropic/claude-sonnet-4-5", "openai/gpt-5"],
  qualifiedModels: true,
  modelSelection: { form: "flag", flag: "-m" },
};
