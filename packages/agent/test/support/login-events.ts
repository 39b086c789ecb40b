import type { Login, LoginEvent } from "@understudy/agent";

/** Every event but the notices. `react` may answer one, and returns true to leave the loop. */
export async function eventsOf(login: Login, react?: (event: LoginEvent) => unknown) {
  const events: LoginEvent[] = [];
  for await (const event of login) {
    if (event.type !== "notice") events.push(event);
    if ((await react?.(event)) === true) break;
  }
  return events;
}
