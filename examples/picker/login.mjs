import { randomUUID } from "node:crypto";
import { HttpError } from "../shared/server.mjs";

/** A sign-in streams its events as JSON lines. Closing the stream ends the CLI. */
export function loginRoutes(registry) {
  // Each has an id of its own, so that a code reaches the sign-in of the tab that it was typed in.
  const running = new Map();
  return {
    "GET /api/login/:id": ({ id }) => registry.loginPlan(id),

    "POST /api/login/:id"({ id, body }) {
      // The registry starts no subscription login without this, whatever the page does.
      const login = registry.login(id, { acceptRisk: body.acceptRisk === true });
      const loginId = randomUUID();
      running.set(loginId, login);
      const events = login[Symbol.asyncIterator]();
      const lines = new ReadableStream({
        async pull(controller) {
          const { done, value } = await events.next();
          if (!done) return controller.enqueue(Buffer.from(`${JSON.stringify(value)}\n`));
          running.delete(loginId);
          controller.close();
        },
        cancel() {
          running.delete(loginId);
          return events.return();
        },
      });
      return new Response(lines, { headers: { "content-type": "application/jsonl", "login-id": loginId } });
    },

    "POST /api/login-code/:id"({ id, body }) {
      if (!running.has(id)) throw new HttpError(404, "This sign-in has ended. Close it, and sign in again.");
      running.get(id).submit(body.code ?? "");
    },
  };
}
