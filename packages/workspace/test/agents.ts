import { scriptedRuntime } from "@understudy/testing";
import { sh } from "./trees.ts";

export const prompt = "Fix the test.";
export const LIMIT = { error: "quota_exhausted" } as const;

/** An agent that runs one command in each attempt, the last repeating, and then answers or ends as told. */
export function agent(id: string, ...turns: (string | [command: string, ending: object])[]) {
  return scriptedRuntime(
    ({ cwd }, index) => {
      const [command, ending] = [turns[Math.min(index, turns.length - 1)]].flat();
      const output = sh(cwd, command);
      return {
        toolCalls: [{ name: "shell", input: { command }, output }],
        text: output || "Done.",
        sessionId: id,
        ...ending,
      };
    },
    { id, supports: { files: true, resume: true } },
  );
}

export const failureOf = (running: Promise<unknown>) =>
  running.then(
    () => Promise.reject(new Error("The run succeeded.")),
    (error) => error,
  );

export const listed = ({ changes }) => changes?.map(({ change, path }) => `${change} ${path}`);
export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
