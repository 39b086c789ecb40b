// Tenants for --real, from the environment. In your own service they would come from a database.
const { env } = process;

function tenantFromEnvironment(id) {
  const variable = (name) => env[`${id.toUpperCase()}_${name}`]?.trim() || undefined;
  const credential = (name) => variable(name) && { apiKey: variable(name) };
  const budgetUsd = Number(variable("BUDGET_USD") ?? 5);
  if (!variable("TOKEN")) throw new Error(`Set ${id.toUpperCase()}_TOKEN to the access token for ${id}.`);
  if (!(budgetUsd >= 0)) throw new Error(`${id.toUpperCase()}_BUDGET_USD must be a number of dollars.`);
  const credentials = { anthropic: credential("ANTHROPIC_KEY"), openai: credential("OPENAI_KEY") };
  return { id, name: id, token: variable("TOKEN"), budgetUsd, credentials };
}

const ids = env.TENANTS?.toLowerCase().match(/[^\s,]+/g);
if (!ids) throw new Error("Set TENANTS to a list of names, such as acme,globex.");

export const tenants = ids.map(tenantFromEnvironment);
export const baseUrls = { anthropic: env.ANTHROPIC_BASE_URL, openai: env.OPENAI_BASE_URL };
export const idleTimeoutMs = Number(env.IDLE_SECONDS?.trim() || 20) * 1000;
if (!(idleTimeoutMs > 0)) throw new Error("IDLE_SECONDS must be a number above 0.");
