import { randomUUID } from "node:crypto";
import { sseResponse } from "@understudy/core/web";
import { HttpError } from "../shared/server.mjs";
import { waitForAnswer } from "./approvals.mjs";
import { turnsOf } from "./history.mjs";
import { shopTools } from "./tools.mjs";

const TURN_MS = 5 * 60_000;
/** Longer than the 20 s for which a dead server keeps its run. */
const TAKE_OVER_MS = 25_000;
const KEPT = { ttlMs: 30 * 86_400_000 };

/** The tenant comes from the token, so one tenant cannot name another's conversation. */
const keyOf = (tenant, id) => `chat/${tenant.id}/conversation/${id}`;

/** A conversation is stored as its session, with the `runId` and prompt of a turn that has not ended in `openTurn`. */
export function conversations(agent, store, idleTimeoutMs) {
  /** The session with all that an open turn did. `running` is that turn's prompt, if it outlasts the wait. */
  async function load(tenant, id, timeoutMs) {
    const { value: { openTurn, ...stored } = {}, version } = (await store.get(keyOf(tenant, id))) ?? {};
    const session = stored.id ? stored : undefined;
    if (!openTurn) return { session, version };
    // The same runId waits for that run. With no credentials it then asks no model, and only reads the journal.
    const request = { ...openTurn, session, tenant: tenant.id, credentials: {}, timeoutMs };
    const outcome = await agent.execute(request).catch((error) => error);
    if (outcome.kind === "timeout") return { session, running: openTurn.prompt };
    if (outcome.kind === "unavailable" && !outcome.session) throw outcome;
    return { session: outcome.session ?? session, version };
  }

  async function read(tenant, id) {
    const { session, running } = await load(tenant, id, 2000);
    return { turns: turnsOf(session), running };
  }

  /** Waits its turn, and gives the session to go on from. */
  async function open(tenant, id, openTurn) {
    const { session, running, version } = await load(tenant, id, TAKE_OVER_MS);
    if (running) throw new HttpError(409, "This conversation is being answered in another tab.");
    const isOpened = await store.compareAndSet(keyOf(tenant, id), version, { ...session, openTurn }, KEPT);
    return isOpened ? session : open(tenant, id, openTurn);
  }

  async function takeTurn(tenant, id, prompt) {
    if (typeof prompt !== "string" || !prompt.trim()) throw new HttpError(400, "The message is empty.");
    const key = keyOf(tenant, id);
    const openTurn = { runId: randomUUID(), prompt };
    const session = await open(tenant, id, openTurn);

    const run = agent.stream({
      ...openTurn,
      session,
      system: `You are the support assistant of ${tenant.name}. Be brief, and write plain text.`,
      tools: shopTools(store, tenant),
      approve: (call, { signal }) => waitForAnswer(store, tenant, id, call.id, signal),
      // Only these keys are used, so a tenant can neither bill nor cool down anyone else.
      credentials: tenant.credentials,
      tenant: tenant.id,
      timeoutMs: TURN_MS,
      // Someone is watching, so a vendor that goes silent or breaks off is left, not retried.
      idleTimeoutMs,
      patience: { afterOutputMs: 0 },
    });
    return sseResponse(run, {
      include: ["tool-input", "model"],
      async onFinish({ response, error }) {
        if (error) console.error(`${tenant.id}: ${error.kind}: ${error.message}`);
        const record = await store.get(key);
        // A later turn may have taken this one from the journal already.
        if (record?.value.openTurn?.runId !== openTurn.runId) return;
        await store.compareAndSet(key, record.version, (response ?? error).session ?? session ?? {}, KEPT);
      },
    });
  }

  return { read, takeTurn };
}
