import { once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { defineTool, type Tool } from "@understudy/core";
import { serveTools } from "@understudy/mcp";
import { expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";

const add = defineTool({
  description: "Adds.",
  input: z.object({ a: z.number(), b: z.number().default(1) }),
  readOnly: true,
  execute: ({ a, b }) => ({ sum: a + b }),
});
const toolThat = (execute: Tool["execute"]): Tool => ({ description: "Acts.", input: z.object({}), execute });

async function serve(tools: Record<string, Tool>, signal?: AbortSignal) {
  const server = await serveTools(tools, { signal });
  onTestFinished(server.close);
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${server.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  onTestFinished(() => client.close());
  return { ...server, client };
}

function post(url: string, token: string | undefined, body: string): Promise<Response> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return fetch(url, {
    method: "POST",
    body,
    headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
  });
}

it("the official client lists and calls the functions", async () => {
  const { client } = await serve({ add, save: toolThat(() => {}) });
  expect((await client.listTools()).tools).toMatchObject([
    { name: "add", description: "Adds.", inputSchema: { required: ["a"] }, annotations: { readOnlyHint: true } },
    { name: "save", annotations: { readOnlyHint: false } },
  ]);
  expect((await client.callTool({ name: "add", arguments: { a: 2 } })).content).toMatchObject([{ text: '{"sum":3}' }]);
  expect(await client.callTool({ name: "save" })).toMatchObject({ content: [{ text: "Done." }], isError: false });
});

it.each([
  ["add", /Invalid arguments for add: a/],
  ["save", /The disk is full/],
  ["constructor", /no tool named constructor/],
])("a failed call of %s is an error for the model to read", async (name, text) => {
  const { client } = await serve({ add, save: toolThat(() => Promise.reject(new Error("The disk is full."))) });
  expect(await client.callTool({ name })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(text) }],
  });
});

it("only the run's own token gets in", async () => {
  const execute = vi.fn();
  const [{ url, token }, other] = [await serve({ save: toolThat(execute) }), await serve({})];
  const call = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "save" } });
  for (const wrong of [undefined, other.token, token.slice(1)]) expect((await post(url, wrong, call)).status).toBe(401);
  expect(execute).not.toHaveBeenCalled();
  await (await post(url, token, call)).text();
  expect(execute).toHaveBeenCalledOnce();
  expect(new URL(url).hostname).toBe("127.0.0.1");
});

it("a request that is not JSON, or is past the limit, is refused and the server carries on", async () => {
  const { url, token, client } = await serve({ add });
  expect((await post(url, token, "{")).status).toBe(400);
  const huge = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping", params: { pad: "x".repeat(2 ** 24) } });
  // The server may hang up before the upload has ended.
  expect([413, "hung up"]).toContain(
    await post(url, token, huge).then(
      ({ status }) => status,
      () => "hung up",
    ),
  );
  expect((await client.listTools()).tools).toHaveLength(1);
});

it.each(["close()", "the signal"])("%s stops a running tool and frees the port", async (way) => {
  const controller = new AbortController();
  const execute = vi.fn((_input, { signal }) => once(signal, "abort"));
  const { client, close, url, token } = await serve({ wait: toolThat(execute) }, controller.signal);
  client.callTool({ name: "wait" }).catch(() => {});
  await expect.poll(() => execute.mock.calls.length, { timeout: 30_000 }).toBe(1);
  if (way === "close()") await close();
  else controller.abort();
  expect(execute.mock.calls[0]?.[1].signal.aborted).toBe(true);
  await expect(post(url, token, "{}")).rejects.toThrow("fetch failed");
});

it("a signal that has already fired leaves no server", async () => {
  await expect(serveTools({ add }, { signal: AbortSignal.abort(new Error("Enough.")) })).rejects.toThrow("Enough.");
});
