import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const codesIn = (text: string, pattern: RegExp) => [...new Set([...text.matchAll(pattern)].map(([, code]) => code))];

test("the manual and the WarningCode type list exactly the warning codes that the packages give", () => {
  const source = readdirSync("packages")
    .filter((name) => name !== "testing")
    .map((name) => join("packages", name, "src"))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .filter((path) => path.endsWith(".ts"))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
  const section = readFileSync("docs/errors.md", "utf8")
    .split(/^## /m)
    .find((part) => part.startsWith("Warnings"));
  const firstColumn = section.match(/^\|[^|]+/gm).join("");
  const given = codesIn(source, /(?:\bcode: |warn\(\s*)"([a-z]+_[a-z_]+)"/g).sort();
  expect(codesIn(firstColumn, /`(\w+)`/g).sort()).toEqual(given);
  expect(codesIn(readFileSync("packages/core/src/contract/warning-code.ts", "utf8"), /"(\w+)"/g).sort()).toEqual(given);
});
