// Alone in its file: undici keeps one timer for all its timeouts, which must be made while time is faked.
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { Agent } from "undici";
import { expect, it, onTestFinished, vi } from "vitest";
import { chunk, failureOf, listen, SSE_HEADERS, sse } from "./servers.ts";

it("hidden-300s-header-timeout", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const waiting: ServerResponse[] = [];
  const { server, url: baseUrl } = await listen((_request, response) => waiting.push(response));
  const request = { prompt: "Hi", timeoutMs: 600_000 };
  const ours = openaiCompat({ baseUrl }).execute(request);
  const stock = failureOf(openaiCompat({ baseUrl, dispatcher: new Agent() }).execute(request));
  while (waiting.length < 2) await once(server, "request");

  await vi.advanceTimersByTimeAsync(320_000);
  for (const response of waiting) response.writeHead(200, SSE_HEADERS).end(sse(chunk({ content: "OK" }, "stop")));
  expect((await ours).text).toBe("OK");
  // The control: undici's default gave up, so the 320 s really passed for it.
  expect((await stock).kind).toBe("timeout");
});
