import { invalid } from "@understudy/core/internal";
import { readPrices } from "../../home/prices.ts";
import { type AgentFile, agentFileSchema } from "./schema.ts";
import { tidy, type Warn } from "./tidy.ts";

const MAX_PROBLEMS = 5;

/** Throws `invalid_request`, naming each key of the wrong type and what it must be. */
export function checkAgentFile(document: object, warn: Warn): AgentFile {
  // Prices have one reader, which config.toml shares. Their schema is for editors.
  const { prices, ...sections } = tidy(document, warn);
  const result = agentFileSchema.safeParse(sections);
  if (result.success) return { ...result.data, prices: readPrices(prices) };
  const problems = result.error.issues.slice(0, MAX_PROBLEMS).map(({ path: [section, ...keys], message }) => {
    const key = keys.length === 0 ? String(section) : `[${String(section)}] ${keys.join(".")}`;
    return `${key} must be ${message}.`;
  });
  throw invalid(problems.join(" "));
}
