import { genericCli } from "@understudy/runtime-cli-generic";
import { runtimeConformance } from "@understudy/testing";
import { describe, expect, test } from "vitest";
import { INSTALLED } from "./live.ts";

describe.each(INSTALLED)("%s over ACP", (id) => {
  const checks = runtimeConformance(
    ({ baseUrl, apiKey, home }) =>
      genericCli(id, { baseUrl, apiKey, configDir: home, model: "scripted", keepAliveMs: 60_000 }),
    { live: true },
  );
  for (const { name, run } of checks) test(name, async () => expect(await run()).toBeUndefined());
});
