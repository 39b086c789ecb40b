import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

test.each([
  ["custom-runtime", "We are open from 9 to 5.\nunsupported: The FAQ has no answer to that.\n"],
  ["custom-cli", "You asked: Who are you? { inputTokens: 12, outputTokens: 7 }\n"],
  [
    "custom-chain",
    "5 characters: small succeeded\n300 characters: large succeeded\n300 characters: large failed, small succeeded\n",
  ],
])("%s runs", (name, expected) => {
  const script = fileURLToPath(new URL(`../${name}.mjs`, import.meta.url));
  const output = execFileSync(process.execPath, [script], { encoding: "utf8", env: { PATH: process.env.PATH } });
  expect(output.split("no model is called.\n")[1]).toBe(expected);
});
