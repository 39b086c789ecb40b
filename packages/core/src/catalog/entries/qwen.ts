import type { CatalogEntry } from "../entry.ts";

export const qwen: CatalogEntry = {
  id: "qwen",
  label: "Qwen Code",
  aliases: ["qwen-code"],
  provider: "qwen",
  binary: "qwen",
  verified: "0.24.4",
  install: { channel: "npm", package: "@qwen-code/qwen-code", minimumNode: 22 },
  login: { flow: "none" },
  auth: { keyVariable: "OPENAI_API_KEY", baseUrlVariable: "OPENAI_BASE_URL" },
  home: {
    path: "~/.qwen",
    variable: "QWEN_HOME",
    login: [".env"],
    settings: ["settings.json"],
    sessions: ["projects/"],
    private: true,
  },
  terms: "The free Qwen login ended on 15 April 2026. Use a Model Studio API key.",
  families: ["qwen"],
  models: ["qwen3-coder-plus", "qwen3-coder-flash"],
  needsModel: true,
  modelSelection: { form: "flag", flag: "-m" },
  efforts: { levels: ["low", "medium", "high", "xhigh"] },
};
