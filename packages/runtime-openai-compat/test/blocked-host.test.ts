import { spawn } from "node:child_process";
import { once } from "node:events";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { expect, onTestFinished, test } from "vitest";
import { chunk, failureOf, SSE_HEADERS, scripted, sse } from "./servers.ts";

const IDLE_MS = 2000;
const block = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** In a process of its own, so that it goes on streaming while this one is blocked. It ends when its input does. */
const VENDOR = `
const server = require("node:http").createServer((request, response) => {
  response.writeHead(200, ${JSON.stringify(SSE_HEADERS)});
  const timer = setInterval(() => response.write(${JSON.stringify(sse(chunk({ content: "word " })))}), 20);
  process.stdin.resume().on("end", () => {
    clearInterval(timer);
    response.end(${JSON.stringify(sse(chunk({}, "stop"), "[DONE]"))});
  });
}).listen(0, "127.0.0.1", () => console.log(String(server.address().port)));`;

test("a host that is blocked for longer than idleTimeoutMs keeps a vendor that streamed all along", async () => {
  const vendor = spawn(process.execPath, ["-e", VENDOR]);
  onTestFinished(() => void vendor.kill());
  const runtime = openaiCompat({ baseUrl: `http://127.0.0.1:${Number((await once(vendor.stdout, "data"))[0])}` });
  const run = runtime.stream({ prompt: "Hi", idleTimeoutMs: IDLE_MS });
  let deltas = 0;
  for await (const { type } of run) {
    if (type !== "text-delta" || ++deltas > 1) continue;
    setImmediate(() => {
      block(1.2 * IDLE_MS);
      vendor.stdin.end();
    });
  }
  expect((await run.response).text).toMatch(/^(word ){2,}$/);
});

test("a host that is blocked again and again still notices a vendor that is silent", async () => {
  const { url: baseUrl } = await scripted([{ delayMs: Infinity }]);
  const busy = setInterval(() => block(50), 1);
  onTestFinished(() => clearInterval(busy));
  const error = await failureOf(openaiCompat({ baseUrl }).execute({ prompt: "Hi", idleTimeoutMs: 100 }));
  expect(error.kind).toBe("timeout");
});
