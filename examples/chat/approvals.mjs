import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { HttpError } from "../shared/server.mjs";

const WAIT_MS = 120_000;
const POLL_MS = 200;

const keyOf = (tenant, id) => `chat/${tenant.id}/approval/${id}`;

/** Asks the page and waits. The answer comes through the store, since it may reach another replica. Silence is no. */
export async function askUser(store, tenant, question, send, signal) {
  const id = randomUUID();
  const key = keyOf(tenant, id);
  await store.compareAndSet(key, undefined, "pending", { ttlMs: WAIT_MS });
  send({ approval: id, question });
  try {
    let answer = "pending";
    while (answer === "pending") {
      await setTimeout(POLL_MS, undefined, { signal });
      answer = (await store.get(key))?.value ?? "expired";
    }
    send({ approval: id, question, answer });
    return answer === "approved";
  } finally {
    await store.delete(key);
  }
}

export async function decide(store, tenant, id, isApproved) {
  const key = keyOf(tenant, id);
  const record = await store.get(key);
  const answer = isApproved ? "approved" : "declined";
  if (record?.value !== "pending" || !(await store.compareAndSet(key, record.version, answer, { ttlMs: WAIT_MS }))) {
    throw new HttpError(404, "Nothing is waiting for that approval.");
  }
}
