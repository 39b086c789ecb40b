import { knownFields, matchName } from "@understudy/accounts/internal";
import { EFFORTS } from "@understudy/core";
import { didYouMean, invalid, isRecord, quote, unknownName } from "@understudy/core/internal";
import { ACP_AGENT_KEYS, SECTION_KEYS, SERVER_KEYS } from "./schema.ts";

export type Warn = (code: string, message: string) => void;

type Table = Record<string, unknown>;

const SECTIONS = [...Object.keys(SECTION_KEYS), "mcp_servers", "acp_agents"];
/** What may stand beside `runtime = "id"`, the short form of the `[runtime]` table. */
const SHORT_FORM = ["fallback", "api_url", "api_key"];

/**
 * The document as a careful person would have typed it, ready for the schema. Files written for other programs have
 * many keys of their own, so an unknown key is reported only when it looks meant for us.
 */
export function tidy(document: object, warn: Warn): Table {
  const fieldsOf = (table: object, names: readonly string[], where: string): Table => {
    const fields = knownFields(table, names, (key) => {
      const advice = adviceOn(key, names);
      if (advice) warn("config_key_ignored", `${quote(key)}${where} is ignored. ${advice}`);
    });
    return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isBlank(value)));
  };
  const within = (table: unknown, names: readonly string[], section: string): unknown =>
    isRecord(table) ? fieldsOf(table, names, ` in [${section}]`) : table;

  const isShort = typeof knownFields(document, ["runtime"]).runtime === "string";
  const names = [...SECTIONS, "prices", "budget", ...(isShort ? SHORT_FORM : [])];
  const { runtime, model, capabilities, mcp_servers, acp_agents, budget, prices, ...short } = fieldsOf(
    document,
    names,
    "",
  );
  if (budget)
    warn("config_key_ignored", "[budget] is not enforced. Use an account's monthly_budget_cents, or maxCostUsd.");
  const servers = Object.entries(isRecord(mcp_servers) ? mcp_servers : {});
  return {
    prices,
    runtime: isShort ? { provider: runtime, ...short } : within(runtime, SECTION_KEYS.runtime, "runtime"),
    model: withChoices(within(model, SECTION_KEYS.model, "model"), warn),
    capabilities: within(capabilities, SECTION_KEYS.capabilities, "capabilities"),
    mcp_servers: isRecord(mcp_servers)
      ? Object.fromEntries(
          servers.map(([name, one]) => [serverName(name), within(one, SERVER_KEYS, `mcp_servers.${name}`)]),
        )
      : mcp_servers,
    acp_agents: isRecord(acp_agents)
      ? Object.fromEntries(
          Object.entries(acp_agents).map(([name, one]) => [name, within(one, ACP_AGENT_KEYS, `acp_agents.${name}`)]),
        )
      : acp_agents,
  };
}

function adviceOn(key: string, names: readonly string[]): string | undefined {
  const near = didYouMean(key, names).trim();
  const [section] = Object.entries(SECTION_KEYS).find(([, keys]) => matchName(key, keys)) ?? [];
  if (near) return near;
  if (section) return `It belongs in [${section}].`;
  if (matchName(key, ["permission", "level"])) return "The level follows from the tools in [capabilities].";
  return matchName(key, ["mcp"]) && "MCP servers go in [mcp_servers.<name>].";
}

function isBlank(value: unknown): boolean {
  return typeof value === "string" && value.trim() === "";
}

function serverName(name: string): string {
  if (/^[A-Za-z0-9][\w-]{0,63}$/.test(name)) return name;
  throw invalid(`${quote(name)} cannot name an MCP server. Use up to 64 letters, digits, "_" and "-".`);
}

/** A word that is not one of the choices counts as unset. Any other type is left for the schema to refuse. */
function withChoices(model: unknown, warn: Warn): unknown {
  if (!isRecord(model)) return model;
  const choose = (key: string, choices: readonly string[]): unknown => {
    const typed = model[key];
    if (typeof typed !== "string") return typed;
    const choice = matchName(matchName(typed, ["med"]) ? "medium" : typed, choices);
    if (!choice) warn("config_key_ignored", `${unknownName(`[model] ${key}`, typed, choices)} It is left unset.`);
    return choice;
  };
  return { ...model, effort: choose("effort", EFFORTS), api_mode: choose("api_mode", ["cli", "direct", "auto"]) };
}
