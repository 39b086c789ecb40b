import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseCLI } from "vitest/node";
import { installRealParts } from "./real/install.mjs";
import { runIsolated } from "./real/isolate.mjs";
import { root } from "./workspace.mjs";

const vitest = join(root, "node_modules/vitest/vitest.mjs");
const config = ["-c", "vitest.real.config.ts"];
const extra = process.argv.slice(2);

/** The projects that have a file among those asked for. Listing loads no test. */
function projectsToRun() {
  const { filter } = parseCLI(["vitest", "run", ...extra]);
  const { status, stdout } = spawnSync(
    process.execPath,
    [vitest, "list", ...config, ...filter, "--filesOnly", "--json"],
    {
      cwd: root,
      env: { UNDERSTUDY_TEST_ISOLATED: "1" },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  if (status !== 0) throw new Error("vitest could not list the real tests: see above.");
  const found = JSON.parse(stdout).map((file) => file.projectName);
  if (found.length === 0) throw new Error(`No *.real.test.ts or *.registry.test.ts file matches: ${filter.join(" ")}`);
  return ["real", "registry"].filter((project) => found.includes(project));
}

try {
  const projects = projectsToRun();
  installRealParts();
  // One vitest per project, because only the second may reach the network.
  for (const project of projects) {
    const command = [process.execPath, vitest, "run", ...config, `--project=${project}`, ...extra];
    const code = await runIsolated(command, { cwd: root, registry: project === "registry" });
    if (code !== 0) process.exitCode = code;
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
