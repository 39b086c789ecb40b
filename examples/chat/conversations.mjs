import { sseResponse } from "@understudy/core/web";
import { HttpError } from "../shared/server.mjs";
import { askUser } from "./approvals.mjs";
import { shopTools } from "./tools.mjs";

const TURN_MS = 5 * 60_000;
const KEPT_MS = 30 * 86_400_000;

/** The tenant comes from the token, so one tenant cannot name another's conversation. */
const keyOf = (tenant, id) => `chat/${tenant.id}/conversation/${id}`;

export async function transcriptOf(store, tenant, id) {
  return (await store.get(keyOf(tenant, id)))?.value.transcript ?? [];
}

export async function takeTurn(agent, store, tenant, id, prompt) {
  if (typeof prompt !== "string" || !prompt.trim()) throw new HttpError(400, "The message is empty.");
  const key = keyOf(tenant, id);
  // It expires by itself if this replica dies mid-turn.
  const lock = `${key}/turn`;
  if (!(await store.compareAndSet(lock, undefined, true, { ttlMs: TURN_MS + 30_000 }))) {
    throw new HttpError(409, "This conversation is still answering an earlier message.");
  }
  const saved = await store.get(key);

  const start = (send) =>
    agent.stream({
      prompt,
      system: `You are the support assistant of ${tenant.name}. Be brief, and write plain text.`,
      session: saved?.value,
      tools: shopTools(store, tenant, (question, signal) => askUser(store, tenant, question, send, signal)),
      // Only these keys are used, so a tenant can neither bill nor cool down anyone else.
      credentials: tenant.credentials,
      tenant: tenant.id,
      timeoutMs: TURN_MS,
    });

  return sseResponse(start, {
    include: ["tool-input", "model"],
    async onFinish({ response, error }) {
      if (error) console.error(`${tenant.id}: ${error.kind}: ${error.message}`);
      else await store.compareAndSet(key, saved?.version, response.session, { ttlMs: KEPT_MS });
      await store.delete(lock);
    },
  });
}
