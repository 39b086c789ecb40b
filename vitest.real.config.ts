import { defineConfig } from "vitest/config";
import { resolve } from "./vitest.config.ts";

if (!("UNDERSTUDY_TEST_ISOLATED" in process.env)) {
  throw new Error(
    "Start these tests with `node scripts/test-real.mjs`, which keeps your own agents and keys from them.",
  );
}

export default defineConfig({
  test: {
    // An agent CLI takes a whole core to start, and CI has two.
    maxWorkers: 2,
    projects: ["real", "registry"].map((name) => ({
      resolve,
      test: {
        name,
        include: [`**/*.${name}.test.ts`],
        exclude: ["**/node_modules/**", ".cache/**"],
        testTimeout: name === "real" ? 180_000 : 600_000,
        hookTimeout: name === "real" ? 180_000 : 600_000,
        unstubEnvs: true,
      },
    })),
  },
});
