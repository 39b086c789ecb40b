// What the `understudy` command needs. Outside the compatibility promise.
export type { Account, AccountBudget, AccountInfo, LedgerEntry, LedgerFilter } from "@understudy/accounts";
export { failover } from "@understudy/failover";
export { openaiCompat } from "@understudy/runtime-openai-compat";
export { type InitOptions, initAgent } from "./agent/init-agent.ts";
export { type Home, type HomeOptions, openHome } from "./home/open-home.ts";
export { apiKeyHint } from "./login/login-plan.ts";
