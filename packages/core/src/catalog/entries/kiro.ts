import type { CatalogEntry } from "../entry.ts";

export const kiro: CatalogEntry = {
  id: "kiro",
  label: "Kiro CLI",
  aliases: ["kiro-cli", "amazon-q"],
  provider: "kiro",
  binary: "kiro-cli",
  install: { channel: "manual", url: "https://cli.kiro.dev/install" },
  login: { flow: "device-code", args: ["login", "--use-device-flow"], subscription: true },
  auth: { keyVariable: "KIRO_API_KEY", keyring: true, loginOutranksKey: true },
  terms:
    "AWS does not permit using Kiro through a third-party harness, and this is one. Calling kiro-cli yourself, as from your own CI, is allowed.",
  optIn: true,
  models: ["auto"],
  modelSelection: { form: "flag", flag: "--model" },
};
