import type { CatalogEntry } from "../entry.ts";

export const vibe: CatalogEntry = {
  id: "vibe",
  label: "Mistral Vibe",
  aliases: ["mistral-vibe"],
  provider: "mistral",
  binary: "vibe",
  install: { channel: "pypi", package: "mistral-vibe" },
  login: { flow: "none" },
  auth: { keyVariable: "MISTRAL_API_KEY" },
  home: { path: "~/.vibe", variable: "VIBE_HOME", login: [".env"] },
  families: ["mistral", "codestral", "devstral", "magistral"],
  models: ["mistral-medium-3.5", "devstral-small"],
  modelSelection: { form: "variable", variable: "VIBE_ACTIVE_MODEL" },
};
