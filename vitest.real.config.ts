import { homedir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { resolve } from "./vitest.config.ts";

if (!("UNDERSTUDY_TEST_ISOLATED" in process.env)) {
  throw new Error(
    "Start these tests with `node scripts/test-real.mjs`, which keeps your own agents and keys from them.",
  );
}

/** Vitest starts the largest files first. These are small and take minutes, so they would end the run on one core. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): boolean =>
      /(pairs|doctor|conformance|logins|branching)\.real/.test(moduleId);
    return (await super.sort(files)).sort((a, b) => Number(isSlow(b)) - Number(isSlow(a)));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: SlowestFirst },
    // A CLI takes a whole core to start, and then often waits, so one more worker than CI's two cores keeps both busy.
    maxWorkers: 3,
    projects: ["real", "registry"].map((name) => ({
      resolve,
      test: {
        name,
        include: [`**/*.${name}.test.ts`],
        exclude: ["**/node_modules/**", ".cache/**"],
        testTimeout: name === "real" ? 180_000 : 600_000,
        hookTimeout: name === "real" ? 180_000 : 600_000,
        unstubEnvs: true,
        // The tests' homes share one cache, since Copilot unpacks 235 MB into each new one.
        env: { XDG_CACHE_HOME: join(homedir(), ".cache") },
      },
    })),
  },
});
