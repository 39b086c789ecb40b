/** The part of Node's `ServerResponse` that `pipeResponse` uses. Express's `res` and Fastify's `reply.raw` are one. */
export interface NodeResponse {
  readonly destroyed: boolean;
  writeHead(status: number, headers: Record<string, string>): unknown;
  write(chunk: Uint8Array): boolean;
  end(): unknown;
  destroy(): unknown;
  on(event: "close" | "drain", listener: () => void): unknown;
}

/**
 * Sends a `Response` from a Node server, and cancels its body as soon as the client leaves. `stream.pipeline` would
 * notice only at the next chunk, while the agent worked on. Rejects, with the socket closed, if the body fails.
 */
export async function pipeResponse(response: Response, target: NodeResponse): Promise<void> {
  const reader = response.body?.getReader();
  let cancelled: Promise<void> | undefined;
  let resume = (): void => {};

  function cancel(): void {
    cancelled = reader?.cancel();
    cancelled?.catch(() => {});
    resume();
  }

  target.on("close", cancel);
  target.on("drain", () => resume());
  if (target.destroyed) cancel();
  try {
    target.writeHead(response.status, Object.fromEntries(response.headers));
    for (let chunk = await reader?.read(); chunk?.value && !cancelled; chunk = await reader?.read()) {
      if (target.write(chunk.value)) continue;
      await new Promise<void>((resolve) => {
        resume = resolve;
      });
    }
    target.end();
    await cancelled;
  } catch (error) {
    target.destroy();
    throw error;
  }
}
