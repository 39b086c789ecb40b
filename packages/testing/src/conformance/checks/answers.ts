import type { AgentResponse } from "@understudy/core";
import { ensure, ensureEqual } from "../check.ts";
import type { Trial } from "../trial.ts";
import { responseOf, takeTurn, textOf } from "../turn.ts";

const USAGE = { inputTokens: 300, cacheReadTokens: 40, outputTokens: 20, reasoningTokens: 5 };

export async function answers(trial: Trial): Promise<undefined> {
  // An answer that talks about errors is still an answer.
  const chunks = ["Größe 🎭: ", "a 429 means rate limit exceeded, ", "and a 401 an invalid API key."];
  const request = { prompt: "Explain two statuses.", system: "Answer as a lighthouse keeper." };
  const turn = await takeTurn(trial, [{ reasoning: "Two statuses.", text: chunks, usage: USAGE }], request);
  const response = responseOf(turn);
  const sent = textOf(turn.requests[0]);
  ensure(sent.includes(request.prompt), "The prompt did not reach the model.");
  ensure(sent.includes(request.system), "The system prompt did not reach the model.");
  ensure(turn.requests[0]?.apiKey === trial.apiKey, "The model request did not carry the key that it was given.");
  ensureEqual(response.text, chunks.join(""), "The answer");
  const streamed = turn.events.map((event) => (event.type === "text-delta" ? event.text : ""));
  ensureEqual(streamed.join(""), chunks.join(""), "The streamed text");
  checkUsage(response);
}

export async function resumes(trial: Trial): Promise<undefined> {
  const [prompt, answer] = ["Remember the word marmalade.", "I have noted it under preserves."];
  const first = responseOf(await takeTurn(trial, [{ text: answer, usage: USAGE }], { prompt, staysOpen: true }));
  const session = JSON.parse(JSON.stringify(first.session));
  const turn = await takeTurn(trial, [{ text: "Marmalade.", usage: USAGE }], { prompt: "Which word?", session });
  const response = responseOf(turn);
  const sent = textOf(turn.requests[0]);
  ensure(sent.includes(prompt) && sent.includes("Which word?"), "The model did not get both of the prompts.");
  ensureEqual(sent.split(answer).length - 1, 1, "The number of times that the model got its first answer");
  ensureEqual(response.text, "Marmalade.", "The second answer");
  checkUsage(response);
  if (!trial.supports.resume) return;
  const isNative = turn.requests[0]?.messages.some(({ role, text }) => role === "assistant" && text.includes(answer));
  ensure(isNative, "It says that it resumes the vendor's session, but sent a transcript in place of that.");
}

/** Counts may be unknown, but not wrong: input includes cached tokens, output reasoning, and neither an earlier turn. */
function checkUsage({ usage }: AgentResponse): void {
  for (const field of ["inputTokens", "outputTokens"] as const) {
    ensureEqual(usage[field] ?? USAGE[field], USAGE[field], `usage.${field}`);
  }
}
