import type { CatalogEntry } from "../entry.ts";

export const openaiCompat: CatalogEntry = {
  id: "openai_compat",
  label: "OpenAI-compatible API",
  aliases: ["openai", "openai-compat"],
  login: { flow: "none" },
  efforts: { levels: ["low", "medium", "high"] },
  features: { streaming: true, system: true, images: true, output: true, mcp: true, baseUrl: true, usage: "live" },
};
