// Carries the user's answer to `approve` through the store, since it may reach another replica.
import { setTimeout } from "node:timers/promises";
import { HttpError } from "../shared/server.mjs";

const WAIT = { ttlMs: 120_000 };
const POLL_MS = 200;

const keyOf = (tenant, conversation, call) => `chat/${tenant.id}/approval/${conversation}/${call}`;

export async function waitForAnswer(store, tenant, conversation, call, signal) {
  const key = keyOf(tenant, conversation, call);
  // A replica that died may have left an answer under the same id.
  await store.compareAndSet(key, (await store.get(key))?.version, "pending", WAIT);
  try {
    let answer = "pending";
    while (answer === "pending") {
      await setTimeout(POLL_MS, undefined, { signal });
      answer = (await store.get(key))?.value ?? "Nothing was done, as no answer came in time.";
    }
    return answer;
  } finally {
    await store.delete(key);
  }
}

export async function decide(store, tenant, conversation, call, isApproved) {
  const key = keyOf(tenant, conversation, call);
  const record = await store.get(key);
  const answer = isApproved || "Nothing was done, as that was declined.";
  if (record?.value !== "pending" || !(await store.compareAndSet(key, record.version, answer, WAIT))) {
    throw new HttpError(404, "That question is no longer waiting for an answer.");
  }
}
