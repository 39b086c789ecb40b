import { failover } from "@understudy/failover";
import { runTests } from "./run-tests.mjs";

/** Has `members` work in `cwd`, one after another, until `command` passes. Throws if it never does. */
export async function fixTests({ members, cwd, command, store, signal }) {
  const before = await runTests(command, cwd, signal);
  if (before.passed) return console.log("The tests already pass.");
  console.log("The tests fail.");

  const agent = failover(members, {
    store,
    // An agent's word is not enough. A rejected answer goes to the next member, with the reason.
    async accept(_response, request) {
      const { passed, output } = await runTests(command, cwd, request.signal);
      return passed || `The tests still fail:\n${output.slice(-1000)}`;
    },
  });
  const run = agent.stream({
    prompt: `\`${command.join(" ")}\` fails. Fix the code, not the tests. Its output ends:\n\n${before.output}`,
    cwd,
    permission: "workspace-write",
    maxCostUsd: 3,
    timeoutMs: 20 * 60_000,
    signal,
  });
  for await (const event of run) {
    const line = describe(event);
    if (line) console.log(line);
  }
  const { runtime, text, costUsd } = await run.response;
  const cost = costUsd === undefined ? "an unknown cost" : `$${costUsd.toFixed(2)}`;
  console.log(`The tests pass. Finished by ${runtime}, for ${cost} in all: ${quote(text)}`);
}

function describe(event) {
  if (event.type === "attempt-start") return `${event.runtime} starts.`;
  if (event.type === "tool-call") return `  ${quote(event.name)} ${quote(event.input)}`;
  if (event.type === "warning") return `  Warning: ${quote(event.message)}`;
  const { runtime, outcome, error } = event.attempt ?? {};
  if (!error) return undefined;
  const until = error.retryAt ? ` until ${new Date(error.retryAt).toISOString()}` : "";
  return `${runtime} ${outcome}: ${error.kind}${until}. ${quote(error.message)}`;
}

/** On one line and escaped, so that a model's text cannot steer the terminal or pose as a line of the log. */
function quote(value) {
  return JSON.stringify(value).slice(0, 300);
}
