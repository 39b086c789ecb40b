import { claude, codex, gemini, grok } from "@understudy/runtime-bespoke";
import { genericCli } from "@understudy/runtime-cli-generic";
import { runtimeConformance } from "@understudy/testing";
import { afterAll, describe, expect, test } from "vitest";
import { startSshMachine } from "../../scripts/real/ssh-machine.mjs";
import { withAllGuards } from "./conformance.ts";
import { CLIS } from "./harness.ts";
import { IS_WHOLE_MATRIX, QUICK_CLIS, shareOf } from "./matrix.ts";

const { machine, stop } = await startSshMachine();
afterAll(stop);

const IN_FULL = [...QUICK_CLIS, ...(IS_WHOLE_MATRIX ? ["copilot"] : [])];
/** The checks of the two-way path alone. The levels are the same code in both modes, and are checked in both locally. */
const TWO_WAY = /^(asks|takes a steering|starts no MCP|ends the run|resumes)/;

describe.each(CLIS)("%s behind sshd", (id) => {
  const create =
    (options) =>
    ({ baseUrl, apiKey }) => {
      const settings = { baseUrl, apiKey, machine, ...options };
      return { claude, codex, gemini, grok }[id]?.(settings) ?? genericCli(id, { model: "scripted", ...settings });
    };
  const isInFull = IN_FULL.includes(id);
  const twoWay = isInFull ? runtimeConformance(create({ keepAliveMs: 60_000 }), { live: true }) : [];
  const checks = [
    ...runtimeConformance(create({}), { quick: !isInFull }),
    ...twoWay.filter(({ name }) => TWO_WAY.test(name)).map(({ name, run }) => ({ name: `two-way: ${name}`, run })),
  ];
  // The way to a worker is the same code for every CLI, so here the quick ones share cases too.
  for (const { name, run } of shareOf(id, withAllGuards(id, checks, QUICK_CLIS)))
    test(name, async () => expect(await run()).toBeUndefined());
});
