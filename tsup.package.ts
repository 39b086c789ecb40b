import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "tsup";

// Run from a package's folder. Its manifest is the one list of entry points.
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const exported = Object.values<{ default?: string }>(manifest.exports).flatMap((target) => target.default ?? []);

function entriesOf(outputs: string[]): Record<string, string> {
  return Object.fromEntries(
    outputs.map((output) => {
      const name = basename(output, ".js");
      return [name, existsSync(`src/${name}.ts`) ? `src/${name}.ts` : `src/${name}/index.ts`];
    }),
  );
}

export default defineConfig({
  entry: entriesOf([...exported, ...Object.values<string>(manifest.bin ?? {})]),
  dts: exported.length > 0 && { entry: entriesOf(exported) },
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  sourcemap: true,
  clean: true,
});
