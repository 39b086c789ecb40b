import type { CatalogEntry } from "../entry.ts";

export const copilot: CatalogEntry = {
  id: "copilot",
  label: "GitHub Copilot CLI",
  aliases: ["github-copilot"],
  provider: "github",
  binary: "copilot",
  verified: "1.0.102",
  install: { channel: "npm", package: "@github/copilot" },
  login: { flow: "device-code", args: ["login", "--device-code"], subscription: true },
  auth: { keyVariable: "COPILOT_GITHUB_TOKEN", keyring: true },
  home: { path: "~/.copilot", variable: "COPILOT_HOME", login: ["config.json"] },
  models: ["gpt-5.4", "claude-haiku-4.5"],
  modelSelection: { form: "joined", flag: "--model" },
  efforts: { levels: ["low", "medium", "high", "xhigh", "max"] },
};
