import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { eventsSchema } from "../scripts/events-schema.mjs";
import { shell } from "./shell.ts";

const schema = JSON.parse(readFileSync(new URL("../events.schema.json", import.meta.url), "utf8"));
const isEvent = new Ajv({ strict: false }).compile(schema);

test("the shipped schema is current (`npm run schema` in this package writes it), and refuses a broken event", () => {
  expect(schema).toEqual(eventsSchema());
  expect(isEvent({ type: "text-delta", text: 1, partId: "1.1" })).toBe(false);
});

test("run --events prints one JSON event a line as it happens, and ends with run-end even for bad input", async () => {
  const { localAgent, understudy } = shell();
  await localAgent([{ call: { name: "look" } }, { text: ["Do", "ne\u009B."] }, { error: "auth" }]);
  const eventsOf = async (...args: string[]) => {
    const { stdout, code } = await understudy(["run", "--agent", ".", "--events", ...args]);
    expect(stdout).not.toContain("\u009B");
    const events = stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    for (const event of events) expect(isEvent(event) || isEvent.errors).toBe(true);
    return { code, types: events.map(({ type }) => type).join(" "), last: events.at(-1) };
  };
  expect(await eventsOf("Hi")).toMatchObject({
    types: expect.stringMatching(/^attempt-start .*tool-call tool-result text-delta text-delta .*attempt-end run-end$/),
    last: { response: { text: "Done\u009B." } },
    code: 0,
  });
  expect(await eventsOf("Hi")).toMatchObject({
    types: "attempt-start attempt-end run-end",
    last: { error: { kind: "exhausted" } },
    code: 4,
  });
  expect(await eventsOf("Hi", "--effort", "ultra")).toMatchObject({
    types: "run-end",
    last: { error: { kind: "invalid_request" } },
    code: 2,
  });
});

test("a program that stops reading the events stops the run", async () => {
  const { localAgent, start } = shell();
  await localAgent([{ text: Array(10_000).fill("more "), dripMs: 20 }]);
  const { child, result } = start(["run", "Hi", "--agent", ".", "--events"]);
  result.catch(() => {});
  child.stdout.destroy();
  expect(await new Promise((resolve) => child.once("exit", resolve))).toBe(130);
});
