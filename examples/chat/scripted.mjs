// The default: the real HTTP runtimes, on a local server that plays both vendors.
import { scriptedServer } from "@understudy/testing";

const say = (text, rest) => ({
  text: text.split(/(?<= )/),
  dripMs: 30,
  usage: { inputTokens: 900, outputTokens: 60 },
  ...rest,
});

function reply({ protocol, apiKey, prompt, messages, toolResults }) {
  if (apiKey === "scripted-revoked-key") return { error: "auth" };
  const [task] = prompt.split("\n\n<handoff>");
  const order = /refund\D*(\d{4})/i.exec(task)?.[1];
  if (!order) {
    const first = messages.find(({ role }) => role === "user").text.split("\n\n<handoff>")[0];
    return say(`I only follow a script, but I do remember. Our conversation began with: ${first}`);
  }
  const call = (tool) => ({ call: { tool, input: { order } }, delayMs: 300 });
  if (protocol === "anthropic") {
    if (toolResults.length === 0) return call("look_up_order");
    return say("I found your order, and I am about to", { error: { kind: "overloaded" } });
  }
  if (toolResults.length === 0) return call("refund_order");
  return say(`Sorry that the lamp arrived damaged. ${toolResults.at(-1)}`);
}

const server = await scriptedServer(reply);
const keys = (anthropic, openai) => ({ anthropic: { apiKey: anthropic }, openai: { apiKey: openai } });

export const baseUrls = { anthropic: server.url, openai: `${server.url}/v1` };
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
];
