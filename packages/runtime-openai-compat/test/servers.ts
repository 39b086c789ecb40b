import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { AgentError, type AgentEvent, type AgentRun, defineTool } from "@understudy/core";
import { type ScriptedReply, type ServerScript, scriptedServer } from "@understudy/testing";
import { onTestFinished } from "vitest";
import { z } from "zod";

export const KEY = "test-key-0123456789";

/** A scripted model API that closes with the test. */
export async function scripted(script: ServerScript, models?: string[]) {
  const server = await scriptedServer(script, { models });
  onTestFinished(() => server.close());
  return server;
}

/** A plain HTTP server that closes with the test, for what a script cannot say. */
export async function listen(handler: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export const SSE_HEADERS = { "content-type": "text/event-stream" };

export function sse(...events: unknown[]): string {
  return events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");
}

export function streamOf(...events: unknown[]): ScriptedReply {
  return { raw: { headers: SSE_HEADERS, body: sse(...events) } };
}

export function chunk(delta: object, finishReason: string | null = null) {
  return { choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

export async function failureOf(work: PromiseLike<unknown>): Promise<AgentError> {
  const outcome = await work.then(undefined, (error) => error);
  if (!AgentError.is(outcome)) throw new Error(`Expected an AgentError, got ${JSON.stringify(outcome)}`);
  return outcome;
}

/** Every event, of a run that succeeds or fails. */
export async function eventsOf(run: AgentRun<unknown>): Promise<AgentEvent[]> {
  const events: AgentEvent[] = [];
  try {
    for await (const event of run) events.push(event);
  } catch (error) {
    if (events.at(-1)?.type !== "run-end") throw error;
  }
  return events;
}

export function joined(events: AgentEvent[], type: "text-delta" | "reasoning-delta"): string {
  return events.map((event) => (event.type === type ? event.text : "")).join("");
}

export const read = defineTool({
  description: "Reads a file.",
  input: z.object({ path: z.string() }),
  readOnly: true,
  execute: ({ path }) => `contents of ${path}`,
});
