import type { CatalogEntry } from "../entry.ts";

export const antigravity: CatalogEntry = {
  id: "antigravity",
  label: "Google Antigravity",
  aliases: ["agy"],
  provider: "gemini",
  binary: "agy",
  install: { channel: "script", url: "https://antigravity.google/cli/install.sh" },
  login: { flow: "terminal", subscription: true },
  auth: { keyVariable: "GEMINI_API_KEY", baseUrlVariable: "GOOGLE_GEMINI_BASE_URL", keyring: true },
  home: { path: "~/.gemini/antigravity-cli" },
  terms:
    "Google has blocked third-party products from using consumer subscriptions since March 2026, and has suspended accounts over it. Use an API key.",
  families: ["gemini"],
  models: ["gemini-3.8-flash", "gemini-3.8-flash-high", "gemini-3.8-flash-low"],
  modelSelection: { form: "flag", flag: "--model" },
  // An id that embeds its effort, or another vendor's, makes the flag fatal.
  efforts: { levels: ["low", "medium", "high"], models: { "-(low|medium|high)$|^(?!gemini)": [] } },
  features: { streaming: true, resume: true, output: true, mcp: true, baseUrl: true, usage: "live" },
  probes: {
    status: {
      args: ["--output-format", "json", "-p", "/usage"],
      signedIn: '"buckets"',
      signedOut: "authentication (required|failed)",
    },
    models: { args: ["models"], line: "^(?<id>\\S+)\\t(?<label>.+)" },
  },
  args: ["--output-format", "stream-json", "--input-format", "stream-json", "--disable-slash-commands"],
};
