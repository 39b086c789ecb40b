import { runtimeConformance } from "@understudy/testing";
import { describe, it } from "vitest";
import { FORMATS, runtimeAt } from "./formats.ts";

describe.each(FORMATS)("%s", (format) => {
  const checks = runtimeConformance(({ baseUrl, apiKey }) => runtimeAt(format, baseUrl, { apiKey }));
  for (const check of checks) it.concurrent(check.name, () => check.run());
});
