// What a long tool loop costs over HTTP. Every request repeats the rounds before it, so the bytes sent grow with the
// square of the rounds whoever sends them. This process is the server; each sample is a fresh client.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { compare, inFreshProcess, measure } from "./lib/index.mjs";

const API_KEY = "sk-bench-0123456789abcdefghijklmnopqrstuvwxyz";
const OUTPUT = 'A line of a "file", as a tool might read it.\n'.repeat(5);
const SCHEMA = { type: "object", properties: { path: { type: "string" } } };
const WARM_UP_ROUNDS = 20;

/** Each makes a function that runs one conversation to its end. */
const CLIENTS = {
  /** The loop that one would write by hand. */
  async floor(baseUrl) {
    const { request } = await import("undici");
    const tools = [{ type: "function", function: { name: "read", description: "Reads.", parameters: SCHEMA } }];
    return async (rounds) => {
      const messages = [{ role: "user", content: "Go." }];
      while (true) {
        const { body } = await request(`${baseUrl}/${rounds}/chat/completions`, {
          method: "POST",
          headers: { "content-type": "application/json", authorization: `Bearer ${API_KEY}` },
          body: JSON.stringify({ model: "bench", messages, stream: true, tools }),
        });
        const { content, tool_calls } = JSON.parse((await body.text()).split("\n")[0].slice(6)).choices[0].delta;
        if (!tool_calls) return content;
        messages.push(
          { role: "assistant", content: "", tool_calls },
          { role: "tool", tool_call_id: tool_calls[0].id, content: OUTPUT },
        );
      }
    };
  },

  async ours(baseUrl) {
    const { openaiCompat } = await import("@understudy/runtime-openai-compat");
    const tools = {
      read: { description: "Reads.", input: { jsonSchema: SCHEMA, validate: (value) => value }, execute: () => OUTPUT },
    };
    return async (rounds) => {
      const options = { baseUrl: `${baseUrl}/${rounds}`, model: "bench", apiKey: API_KEY, maxToolRounds: rounds };
      return (await openaiCompat(options).execute({ prompt: "Go.", tools })).text;
    };
  },
};

export async function sample(client, baseUrl, rounds) {
  const converse = await CLIENTS[client](baseUrl);
  await converse(WARM_UP_ROUNDS);
  const { cpuMs } = await measure(async () => assert.equal(await converse(rounds), `Done after ${rounds}.`));
  return { cpuMs };
}

/** The path starts with the number of rounds to ask for. */
async function serve(request, response) {
  const tail = Buffer.concat(await request.toArray())
    .subarray(-2000)
    .toString();
  const done = Number([...tail.matchAll(/"tool_call_id":"call-(\d+)"/g)].at(-1)?.[1] ?? 0);
  const call = { id: `call-${done + 1}`, type: "function", function: { name: "read", arguments: '{"path":"a.txt"}' } };
  const choice =
    done < Number.parseInt(request.url.slice(1), 10)
      ? { delta: { tool_calls: [call] }, finish_reason: "tool_calls" }
      : { delta: { content: `Done after ${done}.` }, finish_reason: "stop" };
  const chunk = { model: "bench", choices: [choice], usage: { prompt_tokens: 100 * done, completion_tokens: 10 } };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

export default async function () {
  const server = createServer(serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const cpu = (client, rounds) => () => inFreshProcess(import.meta.url, "sample", [client, baseUrl, rounds]);
  try {
    const { ours, floor, oursLong, floorLong } = await compare(
      { ours: cpu("ours", 100), floor: cpu("floor", 100), oursLong: cpu("ours", 1000), floorLong: cpu("floor", 1000) },
      { rounds: 3 },
    );
    const row = (name, value, baseline, against, atMost) => ({
      name: `HTTP: CPU for ${name}`,
      value: value.cpuMs,
      baseline: baseline.cpuMs,
      against,
      atMost,
    });
    const byHand = "a loop of JSON.stringify and undici";
    return [
      row("1,000 tool rounds", oursLong, ours, "100 rounds", 12),
      row("1,000 tool rounds in the hand-written loop", floorLong, floor, "100 rounds"),
      row("100 tool rounds", ours, floor, byHand),
      row("1,000 tool rounds", oursLong, floorLong, byHand, 1),
    ];
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
