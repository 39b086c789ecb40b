import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { accountPool, meter } from "@understudy/accounts";
import { memoryStore } from "@understudy/core";
import { failover } from "@understudy/failover";
import { anthropicApi, openaiApi } from "@understudy/runtime-direct-api";
import { redisStore } from "@understudy/state/redis";
import { HttpError, serve } from "../shared/server.mjs";
import { decide } from "./approvals.mjs";
import { conversations } from "./conversations.mjs";

const { real } = parseArgs({ options: { real: { type: "boolean" } } }).values;
const { tenants, baseUrls, idleTimeoutMs } = await import(real ? "./real.mjs" : "./scripted.mjs");

// Health, spend, conversations and approvals all live here, so any replica can serve any request.
const store = process.env.REDIS_URL ? redisStore({ url: process.env.REDIS_URL }) : memoryStore();
const accounts = accountPool({
  store,
  tenantBudgetsUsd: Object.fromEntries(tenants.map(({ id, budgetUsd }) => [id, budgetUsd])),
});
// Models with a bundled price. Give any other its `prices`, so that budgets count what it really costs.
const members = [
  anthropicApi({ id: "anthropic", model: "claude-sonnet-4-6", baseUrl: baseUrls.anthropic }),
  openaiApi({ id: "openai", model: "gpt-5.5", baseUrl: baseUrls.openai }),
];
const agent = meter(failover(members), { accounts, store });
const chats = conversations(agent, store, idleTimeoutMs);

// Stands in for your own sign-in. Looking up a digest keeps the comparison's timing from revealing a token.
const digest = (text) => createHash("sha256").update(text).digest("hex");
const tenantsByHeader = new Map(tenants.map((tenant) => [digest(`Bearer ${tenant.token}`), tenant]));

const url = await serve({
  port: 4100,
  host: process.env.LISTEN_HOST,
  pages: new URL("./public/", import.meta.url),
  identify({ url, headers }) {
    const tenant = tenantsByHeader.get(digest(headers.authorization ?? ""));
    if (!tenant && url !== "/api/demo") throw new HttpError(401, "That access token is not known.");
    return tenant;
  },
  routes: {
    "GET /api/demo": () => (real ? [] : tenants.map(({ name, token }) => ({ name, token }))),
    "GET /api/budget": ({ caller }) => accounts.tenantBudget(caller.id),
    "GET /api/conversations/:id": ({ caller, id }) => chats.read(caller, id),
    "POST /api/conversations/:id": ({ caller, id, body }) => chats.takeTurn(caller, id, body.prompt),
    "POST /api/approvals/:id": ({ caller, id, body }) => decide(store, caller, id, body.call, body.approved === true),
  },
});

if (!real) console.log("Scripted models: no vendor is called. For real ones, see README.md.");
if (!process.env.REDIS_URL) console.log("State is in memory. Set REDIS_URL to share it between replicas.");
console.log(`Open ${url}`);
