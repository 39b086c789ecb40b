import { defineConfig } from "tsup";
import { publicEntries } from "./scripts/entries.mjs";

// Builds every package into the root one, which is what `npm i git+…` installs: `understudy/core/catalog` and so on.
const entry = Object.fromEntries(
  publicEntries().map(({ specifier, source }) => [specifier.replace("@understudy/", "public/"), source]),
);

export default defineConfig({
  entry: { ...entry, bin: "packages/cli/src/bin.ts" },
  dts: { entry },
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  sourcemap: true,
  clean: true,
  silent: true,
});
