import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { openaiCompat } from "@understudy/runtime-openai-compat";
import { Agent } from "undici";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { chunk, failureOf, KEY, listen, SSE_HEADERS, scripted, sse } from "./servers.ts";

const OK = sse(chunk({ content: "OK" }, "stop"), "[DONE]");
const ask = (baseUrl: string, extra = {}) => openaiCompat({ baseUrl, apiKey: KEY }).execute({ prompt: "Hi", ...extra });
const answer = (response: ServerResponse) => response.writeHead(200, SSE_HEADERS).end(OK);

/** Writes until the client hangs up, and resolves with how many bytes that took. */
async function flood(response: ServerResponse, piece: string): Promise<number> {
  let sent = 0;
  function* pieces() {
    for (; ; sent += piece.length) yield piece;
  }
  // Not a loop over `write`, whose callback never comes once the socket is gone.
  await pipeline(pieces, response).catch(() => {});
  return sent;
}

afterEach(() => vi.unstubAllEnvs());

describe("baseUrl", () => {
  it.each(["/v1/", "/v1//", "/v1 \n", "/v1/chat/completions", "/v1/Chat/Completions/"])(
    "may end in %j",
    async (end) => {
      const server = await scripted(["OK"]);
      await ask(` ${server.url}${end}`);
      expect(server.requests[0]?.path).toBe("/v1/chat/completions");
    },
  );

  it("keeps its query on the request, and out of the target and the errors", async () => {
    const server = await scripted([{ raw: { status: 500, body: "no luck with secret-in-query" } }]);
    const runtime = openaiCompat({ baseUrl: `${server.url}/v1?api-version=1&key=secret-in-query` });
    const error = await failureOf(runtime.execute({ prompt: "Hi" }));
    expect(server.requests[0]?.path).toBe("/v1/chat/completions?api-version=1&key=secret-in-query");
    expect(JSON.stringify([error, await runtime.describe()])).not.toContain("secret-in-query");
  });

  it.each(["", "localhost:8080/v1", "ftp://localhost/v1", "http://me:pw@localhost/v1"])("cannot be %j", (baseUrl) => {
    expect(() => openaiCompat({ baseUrl })).toThrow(/baseUrl cannot be used/);
  });
});

describe("a server that is not a model API", () => {
  it("is named when it is not running", async () => {
    const { server, url } = await listen(() => {});
    await once(server.close(), "close");
    const error = await failureOf(ask(url));
    expect(error).toMatchObject({ kind: "network", scope: "runtime", sideEffects: false });
    expect(error.message).toMatch(new RegExp(`${url}.*is the server running`));
  });

  it("is named when it does not speak TLS", async () => {
    const { url } = await listen(() => {});
    expect((await failureOf(ask(url.replace("http", "https")))).message).toContain("may not speak TLS");
  });

  it.each([
    [200, "protocol", "check baseUrl"],
    [404, "protocol", "check baseUrl"],
    [502, "overloaded", "proxy or gateway"],
  ])("answers %i with an HTML page", async (status, kind, advice) => {
    const body = "<!DOCTYPE html>\n<html>\n<title>Rate limit \u001b[2J blog</title>\n<body>x</body></html>";
    const { url } = await scripted([{ raw: { status, headers: { "content-type": "text/html" }, body } }]);
    const error = await failureOf(ask(url));
    expect(error.kind).toBe(kind);
    for (const part of [url, "an HTML page titled Rate limit [2J blog", advice]) expect(error.message).toContain(part);
  });

  it("is not mistaken for a missing model on a bare 404", async () => {
    const { url } = await scripted([{ raw: { status: 404, body: "404 page not found" } }]);
    expect((await failureOf(ask(url))).message).toContain("whether it should end in /v1");
  });
});

describe("redirects", () => {
  it("never take the key to another origin", async () => {
    const other = await scripted(["OK"]);
    const location = `${other.url}/chat/completions`;
    const { url } = await listen((_request, response) => response.writeHead(307, { location }).end());
    expect((await failureOf(ask(url))).message).toContain(`a redirect to ${location}`);
    expect([...other.requests, ...other.sideRequests]).toEqual([]);
  });

  it("are followed within the origin, and not for ever", async () => {
    const moved = { raw: { status: 308, headers: { location: "/v2/chat/completions" } } };
    const server = await scripted([moved, "OK", moved]);
    expect((await ask(server.url)).text).toBe("OK");
    expect(server.requests[1]).toMatchObject({ path: "/v2/chat/completions", apiKey: KEY, prompt: "Hi" });
    expect((await failureOf(ask(server.url))).kind).toBe("protocol");
  });
});

describe("proxies", () => {
  async function mockProxy() {
    const seen: (string | undefined)[] = [];
    const { server, url } = await listen((request, response) => {
      seen.push(request.url);
      const choices = [{ index: 0, message: { role: "assistant", content: "OK" }, finish_reason: "stop" }];
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ choices }));
    });
    server.on("connect", (request, socket) => {
      seen.push(`CONNECT ${request.url} ${request.headers.authorization}`);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    for (const name of ["http_proxy", "https_proxy", "no_proxy", "NO_PROXY"]) vi.stubEnv(name, undefined);
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) vi.stubEnv(name, url);
    return { seen, url };
  }

  it("proxy-variables-ignored", async () => {
    const { seen } = await mockProxy();
    expect((await ask("http://models.invalid/v1")).text).toBe("OK");
    expect(seen).toEqual(["http://models.invalid/v1/chat/completions"]);
  });

  it("get a tunnel, not the key, for https, and may be named without a scheme", async () => {
    const { seen, url } = await mockProxy();
    vi.stubEnv("HTTPS_PROXY", url.replace("http://", ""));
    expect((await failureOf(ask("https://models.invalid/v1"))).message).toMatch(/Proxy response \(403\)/);
    expect(seen).toEqual(["CONNECT models.invalid:443 undefined"]);
  });

  it("are passed over for NO_PROXY and for loopback", async () => {
    const { seen } = await mockProxy();
    const { url } = await scripted(["direct"]);
    expect((await ask(url)).text).toBe("direct");
    // The same server, by a spelling that is not taken for loopback.
    const mapped = url.replace("127.0.0.1", "[::ffff:7f00:1]");
    expect((await ask(mapped)).text).toBe("OK");
    vi.stubEnv("NO_PROXY", "*");
    await ask(mapped).catch(() => {});
    expect(seen).toHaveLength(1);
  });
});

describe("connections", () => {
  it("are reused from run to run", async () => {
    const ports = new Set<number | undefined>();
    const { url } = await listen((request, response) => {
      ports.add(request.socket.remotePort);
      answer(response);
    });
    for (let run = 0; run < 10; run++) await ask(url);
    expect(ports.size).toBeLessThanOrEqual(2);
  });

  it("go through the caller's dispatcher, whose own timeout is a timeout", async () => {
    const { url } = await scripted([{ delayMs: Infinity }]);
    const dispatcher = new Agent({ headersTimeout: 1 });
    onTestFinished(() => dispatcher.destroy());
    const error = await failureOf(openaiCompat({ baseUrl: url, dispatcher }).execute({ prompt: "Hi" }));
    expect(error).toMatchObject({ kind: "timeout", cause: { code: "UND_ERR_HEADERS_TIMEOUT" } });
  });

  it("are dropped when the reader leaves", async () => {
    let closed: Promise<unknown> | undefined;
    const { url } = await listen((_request, response) => {
      closed = once(response, "close");
      response.writeHead(200, SSE_HEADERS).write(sse(chunk({ content: "a" })));
    });
    for await (const event of openaiCompat({ baseUrl: url }).stream({ prompt: "Hi" })) {
      if (event.type === "text-delta") break;
    }
    await expect(closed).resolves.toEqual([]);
  });

  it("do not hold a finished answer back when the server leaves them open", async () => {
    const { url } = await listen((_request, response) => response.writeHead(200, SSE_HEADERS).write(OK));
    expect((await ask(url)).text).toBe("OK");
  });

  it.each(["keep-alive", "close"])("wait for a slow reader and lose nothing (%s)", async (connection) => {
    const piece = sse(chunk({ content: "x".repeat(10_000) }));
    let sent = 0;
    const { url } = await listen(async (_request, response) => {
      response.writeHead(200, { ...SSE_HEADERS, connection });
      for (; sent < 4000; sent++) await new Promise((resolve) => response.write(piece, resolve));
      response.end(OK);
    });
    let length = 0;
    for await (const event of openaiCompat({ baseUrl: url }).stream({ prompt: "Hi" })) {
      if (event.type !== "text-delta") continue;
      if (length === 0) {
        await delay(1000);
        expect(sent).toBeLessThan(2000);
      }
      if (length > 39_500_000) await delay(5);
      length += event.text.length;
    }
    expect(length).toBe(40_000_002);
  });
});

describe("stalls and drips", () => {
  it("do not count keep-alives as progress", async () => {
    const { url } = await listen(async (_request, response) => {
      response.writeHead(200, SSE_HEADERS);
      for (; !response.destroyed; await delay(10)) response.write(": keep-alive\n\n");
    });
    expect((await failureOf(ask(url, { idleTimeoutMs: 300 }))).kind).toBe("timeout");
  });

  it("end at timeoutMs when text drips for ever", async () => {
    const { url } = await listen(async (_request, response) => {
      response.writeHead(200, SSE_HEADERS);
      for (; !response.destroyed; await delay(10)) response.write(sse(chunk({ content: "a" })));
    });
    expect((await failureOf(ask(url, { timeoutMs: 300 }))).kind).toBe("timeout");
  });

  it("do not wait for the end of an error's body", async () => {
    const { url } = await listen((_request, response) => response.writeHead(429).write('{"error":'));
    expect((await failureOf(ask(url))).kind).toBe("rate_limited");
  });
});

describe("limits", () => {
  const block = "x".repeat(65_536);
  it.each([
    ["one event", 200, SSE_HEADERS, "data: ", block, /one event over the limit of 16 MiB/, 32],
    ["a stream", 200, SSE_HEADERS, "", `: ${block}\n`, /a reply over the limit of 256 MiB/, 280],
    ["a JSON reply", 200, { "content-type": "application/json" }, "[", block, /a reply over the limit of 16 MiB/, 32],
    ["text that is no event", 200, SSE_HEADERS, "", "noise\n".repeat(10_000), /noise noise/, 16],
    ["an error's body", 500, {}, "", block, /HTTP 500/, 16],
  ])("refuse %s that never ends", async (_name, status, headers, start, piece, message, mostMebibytes) => {
    let sent: Promise<number> | undefined;
    const { url } = await listen((_request, response) => {
      response.writeHead(status, headers).write(start);
      sent = flood(response, piece);
    });
    const error = await failureOf(ask(url));
    expect(error.message).toMatch(message);
    expect(error.message.length).toBeLessThan(1500);
    expect(await sent).toBeLessThan(mostMebibytes * 2 ** 20);
  });
});
