import { AgentError } from "@understudy/core";
import { expect } from "vitest";

/** Reads a run to its end. `shown` is the text that a reader who honours `text-discard` is left with. */
export async function collect(run) {
  const events = [];
  const parts = new Map();
  let error: AgentError | undefined;
  try {
    for await (const event of run) {
      events.push(event);
      if (event.type === "text-delta") parts.set(event.partId, (parts.get(event.partId) ?? "") + event.text);
      if (event.type === "text-discard") for (const id of event.partIds) parts.delete(id);
    }
  } catch (thrown) {
    error = thrown;
  }
  const types = events.map(({ type }) => type);
  return { events, types, error, response: events.at(-1)?.response, shown: [...parts.values()].join("") };
}

export async function failureOf(promise) {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(AgentError.is(error), `expected an AgentError, got ${error}`).toBe(true);
  return error;
}

export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
export const outcomesOf = ({ attempts }) => attempts.map(({ runtime, outcome }) => `${runtime} ${outcome}`);
export const tick = () => new Promise((resolve) => setImmediate(resolve));
