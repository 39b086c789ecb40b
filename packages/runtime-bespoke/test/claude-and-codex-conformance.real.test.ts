import { claude, codex } from "@understudy/runtime-bespoke";
import { runtimeConformance } from "@understudy/testing";
import { describe, expect, test } from "vitest";

describe.each([
  ["claude", runtimeConformance(({ baseUrl, apiKey, home }) => claude({ baseUrl, apiKey, env: { HOME: home } }))],
  [
    "codex",
    runtimeConformance(({ baseUrl, apiKey, home }) => codex({ baseUrl: `${baseUrl}/v1`, apiKey, env: { HOME: home } })),
  ],
])("%s", (_, checks) => {
  for (const check of checks) test(check.name, async () => expect(await check.run()).toBeUndefined());
});
