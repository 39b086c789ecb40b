export function fallbackFor(cli) {
  return cli === "claude" ? "codex" : "claude";
}

/** A pinned CLI that talks to the scripted server at `url`. */
export async function runtimeFor(cli, url, apiKey, options = {}) {
  const bespoke = await import("@understudy/runtime-bespoke");
  const { genericCli } = await import("@understudy/runtime-cli-generic");
  const given = { baseUrl: cli === "claude" || cli === "gemini" ? url : `${url}/v1`, apiKey, ...options };
  return bespoke[cli]?.(given) ?? genericCli(cli, { model: "scripted", entry: AS_HOSTED[cli], ...given });
}

/** Behind a base URL, OpenCode skips its list of hosted models. Most runs are on a hosted model, and must read it. */
export const AS_HOSTED = { opencode: { parts: { endpoint: { env: { OPENCODE_MODELS_PATH: null } } } } };

/** A conversation whose every call takes one more turn. It throws if a turn did not continue the vendor's session. */
export function conversationOn(runtime, request) {
  let session;
  return async () => {
    const response = await runtime.execute({ ...request, session });
    if (session && response.session.vendor?.id !== session.vendor?.id) throw new Error(`${runtime.id} did not resume.`);
    ({ session } = response);
    return response.text;
  };
}

/** From the start of `turn` to the model's request, and to its end. */
export async function timeTurn(server, turn, answer) {
  const [index, startedAt] = [server.requests.length, performance.now()];
  const text = await turn();
  const wholeMs = performance.now() - startedAt;
  if (text !== answer) throw new Error(`The turn answered ${JSON.stringify(text)}.`);
  return { toRequestMs: server.requests[index].receivedAt - performance.timeOrigin - startedAt, wholeMs };
}
