import { genericCli } from "@understudy/runtime-cli-generic";
import { runtimeConformance } from "@understudy/testing";
import { describe, expect, test } from "vitest";

describe.each(["qwen", "kimi", "copilot", "opencode"])("%s", (id) => {
  const checks = runtimeConformance(({ baseUrl, apiKey }) => genericCli(id, { baseUrl, apiKey, model: "scripted" }));
  for (const check of checks) test(check.name, async () => expect(await check.run()).toBeUndefined());
});
