import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { publicEntries } from "../../scripts/entries.mjs";

const PUBLIC = publicEntries().map(({ specifier }) => specifier);

test.each(["chat", "ci-bot", "picker", "queue-worker", "scripts", "shared"])(
  "examples/%s uses only public exports",
  (name) => {
    const files = readdirSync(join("examples", name)).filter((file) => file.endsWith(".mjs"));
    const imported = files
      .map((file) => join("examples", name, file))
      .flatMap((path) =>
        ts
          .preProcessFile(readFileSync(path, "utf8"))
          .importedFiles.map(({ fileName }) => (fileName.startsWith(".") ? join(dirname(path), fileName) : fileName)),
      );
    const libraries = imported.filter((one) => !one.startsWith("node:") && !one.startsWith(`examples${sep}`));
    expect(libraries).not.toEqual([]);
    expect(libraries.filter((one) => !PUBLIC.includes(one) && !["zod", "bullmq"].includes(one))).toEqual([]);
  },
);
