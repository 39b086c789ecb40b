// A runtime of your own is one generator. Timeouts, sessions and failover come with it.
import { AgentError, defineRuntime } from "@understudy/core";

const ANSWERS = { hours: "We are open from 9 to 5.", returns: "Returns are free for 30 days." };

const faq = defineRuntime({
  id: "faq",
  async *run({ prompt }) {
    const topic = Object.keys(ANSWERS).find((word) => prompt.toLowerCase().includes(word));
    // In a chain, this passes the question to the next member and cools nobody down.
    if (!topic) throw new AgentError({ kind: "unsupported", message: "The FAQ has no answer to that." });
    for (const word of ANSWERS[topic].split(/(?<= )/)) yield { type: "text-delta", text: word };
    return { text: ANSWERS[topic] };
  },
});

console.log("A runtime that answers from a table: no model is called.");
for await (const event of faq.stream({ prompt: "What are your hours?" })) {
  if (event.type === "text-delta") process.stdout.write(event.text);
}
const error = await faq.execute({ prompt: "Do you ship abroad?" }).catch((thrown) => thrown);
console.log(`\n${error.kind}: ${error.message}`);
