import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { setting } from "./setting.ts";

const STORE = "cli_auth_credentials_store";

/** Repeats the user's choice of the OS keyring, which a run would ignore with the rest of their `config.toml`. */
export function keyringSetting(home: string | undefined): string[] {
  try {
    const store = home && parse(readFileSync(join(home, "config.toml"), "utf8").trim())[STORE];
    return store === "keyring" || store === "auto" ? setting([STORE], store) : [];
  } catch {
    // There is no such file, or Codex could not have signed in with it.
    return [];
  }
}
