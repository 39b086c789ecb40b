// The default: the real HTTP runtimes, on a local server that plays both vendors.
import { scriptedServer } from "@understudy/testing";

const say = (text, rest) => ({
  text: text.split(/(?<= )/),
  dripMs: 30,
  usage: { inputTokens: 900, outputTokens: 60 },
  ...rest,
});

/** The library adds a record of earlier work to a message. This is the user's own part. */
const typed = (text) => text.split(/\n\n<(?:handoff|record)>/)[0];

function reply({ protocol, apiKey, prompt, messages, toolResults }) {
  if (apiKey === "scripted-revoked-key") return { error: "auth" };
  const task = typed(prompt);
  const order = /(?:order|refund)\D*(\d+)/i.exec(task)?.[1];
  if (!order) {
    const first = typed(messages.find(({ role }) => role === "user").text);
    return say(`I only follow a script: ask me about an order by its number. Our conversation began with: ${first}`);
  }
  const call = (tool) => ({ call: { tool, input: { order } }, delayMs: 300 });
  const [result] = toolResults;
  if (!/refund/i.test(task)) return result ? say(result) : call("look_up_order");

  const done = `[completed] "refund_order" {"order":"${order}"}`;
  if (messages.some(({ text }) => text.includes(done))) return say(`I have already refunded order ${order}.`);
  if (protocol === "anthropic") {
    return result ? say("I found your order, and I am about to", { error: "overloaded" }) : call("look_up_order");
  }
  return result ? say(`Sorry that the lamp arrived damaged. ${result}`) : call("refund_order");
}

const server = await scriptedServer(reply);
const keys = (anthropic, openai) => ({ anthropic: { apiKey: anthropic }, openai: { apiKey: openai } });

export const baseUrls = { anthropic: server.url, openai: `${server.url}/v1` };
export const idleTimeoutMs = 10_000;
export const tenants = [
  {
    id: "acme",
    name: "Acme",
    token: "demo-acme",
    budgetUsd: 5,
    credentials: keys("scripted-acme-1", "scripted-acme-2"),
  },
  {
    id: "globex",
    name: "Globex (one bad key)",
    token: "demo-globex",
    budgetUsd: 1,
    credentials: keys("scripted-revoked-key", "scripted-globex-2"),
  },
  {
    id: "initech",
    name: "Initech (no good key)",
    token: "demo-initech",
    budgetUsd: 1,
    credentials: keys("scripted-revoked-key", "scripted-revoked-key"),
  },
];
