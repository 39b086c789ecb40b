import type { CatalogEntry } from "../entry.ts";

export const cursor: CatalogEntry = {
  id: "cursor",
  label: "Cursor CLI",
  aliases: ["cursor-agent"],
  provider: "cursor",
  binary: "cursor-agent",
  install: { channel: "script", url: "https://cursor.com/install" },
  login: { flow: "browser", args: ["login"], env: { NO_OPEN_BROWSER: "1" }, subscription: true },
  auth: { keyVariable: "CURSOR_API_KEY", keyring: true },
  models: ["auto"],
  modelSelection: { form: "flag", flag: "--model" },
};
