import { join } from "node:path";
import { AgentError } from "@understudy/core";
import { type Fields, messageOf, stringOf } from "@understudy/core/internal";
import type { CliTurn } from "@understudy/runtime-cli-generic/internal";
import { allowRules, withRules } from "./allow-rules.ts";
import { readSettings, updateSettings } from "./settings-file.ts";
import { isTemporary, withoutTrust, withTrust } from "./trust.ts";
import { widerGrant } from "./wider-grants.ts";

export type AuthMode = "api_key" | "login";

const KEY_PROVIDER = "gemini";

/**
 * Writes what a headless run needs into the user's settings, since `agy` takes no others. Returns what could not be
 * written, which may explain a later failure.
 */
export async function prepareSettings(turn: CliTurn, auth: AuthMode | undefined): Promise<string | undefined> {
  const { home = turn.tmp, warn } = turn;
  const path = join(home, "settings.json");
  const rules = allowRules(home, warn);
  const skipped = (problem: string): string => {
    warn("settings_not_updated", problem);
    return problem;
  };
  let settings: Fields;
  try {
    if (turn.access.tools === "no-shell") refuseWiderGrants(await readSettings(path), turn);
    settings = await updateSettings(path, (current) => {
      const changed = withAuth(withTrust(current, turn), auth);
      return withRules(changed, rules) ?? changed;
    });
  } catch (error) {
    if (AgentError.is(error)) throw error;
    const problem = `${path} was left as it is, without the folder's trust and the allow rules: ${messageOf(error)}.`;
    // Going on could bill the wrong account, or rely on settings that nobody has seen.
    if (auth === undefined && turn.access.tools !== "no-shell") return skipped(problem);
    const message = `${problem} Mend the file, then try again.`;
    throw new AgentError({ kind: "unavailable", scope: "request", message, cause: error });
  }

  if (isTemporary(turn)) turn.defer(() => updateSettings(path, (current) => withoutTrust(current, turn)));
  if (auth === undefined && selectsKey(settings)) {
    warn("auth_mode_unset", `${path} selects an API key, and none is passed. Set auth to "api_key" or "login".`);
  }
  if (!Array.isArray(settings.trustedWorkspaces)) {
    return skipped(`The folder could not be trusted: in ${path}, trustedWorkspaces must be a list.`);
  }
  if (withRules(settings, rules)) return undefined;
  return skipped(`The allow rules could not be added: in ${path}, permissions must be an object and its allow a list.`);
}

function withAuth(settings: Fields, auth: AuthMode | undefined): Fields {
  if (auth === "api_key") return { ...settings, modelProvider: KEY_PROVIDER };
  const { modelProvider: _, ...others } = settings;
  return auth === "login" && selectsKey(settings) ? others : settings;
}

function selectsKey({ modelProvider }: Fields): boolean {
  return stringOf(modelProvider)?.trim().toLowerCase() === KEY_PROVIDER;
}

function refuseWiderGrants(settings: Fields, { cwd }: CliTurn): void {
  const grant = widerGrant(settings, cwd);
  if (grant === undefined) return;
  const message = `Antigravity cannot be held to workspace-write without the OS sandbox: ${grant}. Install bubblewrap, remove that, or use another runtime.`;
  throw new AgentError({ kind: "unsupported", message });
}
