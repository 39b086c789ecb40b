import type { CatalogEntry } from "../entry.ts";

export const kimi: CatalogEntry = {
  id: "kimi",
  label: "Kimi Code",
  aliases: ["kimi-code"],
  provider: "moonshot",
  binary: "kimi",
  verified: "2.1.0",
  install: { channel: "npm", package: "@moonshot-ai/kimi-code", minimumNode: 22 },
  login: { flow: "device-code", args: ["login"], subscription: true },
  auth: { keyVariable: "KIMI_MODEL_API_KEY", baseUrlVariable: "KIMI_MODEL_BASE_URL" },
  home: {
    path: "~/.kimi-code",
    variable: "KIMI_CODE_HOME",
    login: ["credentials/"],
    sessions: ["sessions/"],
    private: true,
  },
  families: ["kimi"],
  models: ["kimi-for-coding"],
  modelSelection: { form: "flag", flag: "-m" },
};
