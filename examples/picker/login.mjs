import { HttpError } from "../shared/server.mjs";

/** A sign-in streams its events as JSON lines. Closing the stream ends the CLI. */
export function loginRoutes(registry) {
  const latest = new Map();
  return {
    "GET /api/login/:id": ({ id }) => registry.loginPlan(id),

    "POST /api/login/:id"({ id, body }) {
      // The registry starts no subscription login without this, whatever the page does.
      const login = registry.login(id, { acceptRisk: body.acceptRisk === true });
      latest.set(id, login);
      const events = login[Symbol.asyncIterator]();
      const lines = new ReadableStream({
        async pull(controller) {
          const { done, value } = await events.next();
          if (done) controller.close();
          else controller.enqueue(Buffer.from(`${JSON.stringify(value)}\n`));
        },
        cancel: () => events.return(),
      });
      return new Response(lines, { headers: { "content-type": "application/jsonl" } });
    },

    "POST /api/login-code/:id"({ id, body }) {
      if (!latest.has(id)) throw new HttpError(404, "No sign-in has been started.");
      latest.get(id).submit(body.code ?? "");
    },
  };
}
