import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve, shell } from "./shell.ts";

const API_KEY = "dummy-key-for-tests";

/** What Claude Code's model is told of a script that it ran. Each command is given the folder beside the workspace. */
async function outputOf(script, flags = (_outside) => []) {
  const { understudy, write, outside } = shell({ UNDERSTUDY_PATH: undefined });
  writeFileSync(join(outside, "note"), "MARK_outside");
  write("script.sh", `${script(outside)}; true`);
  const server = await serve([{ call: { shell: "sh script.sh" } }, "Done."]);
  const env = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: server.url };
  const { code, stdout, stderr } = await understudy(["run", "--runtime", "claude", ...flags(outside), "Go."], { env });
  expect([code, stdout.trim()], stderr).toEqual([0, "Done."]);
  return server.requests[1].toolResults.join();
}

test("--confine hides a file outside the folder, and --allow-read shows it", async () => {
  const read = (outside) => `cat ${outside}/note`;
  expect(await outputOf(read)).toContain("MARK_outside");
  expect(await outputOf(read, () => ["--confine"])).toContain("No such file");
  expect(await outputOf(read, (outside) => ["--allow-read", outside])).toContain("MARK_outside");
});

test("--relay keeps the key from the CLI, even at full access", async () => {
  const compare = () => `[ "$ANTHROPIC_API_KEY" = ${API_KEY} ] && echo MARK_real || echo MARK_other`;
  const fullAccess = ["--permission", "full-access"];
  expect(await outputOf(compare, () => fullAccess)).toContain("MARK_real");
  expect(await outputOf(compare, () => [...fullAccess, "--relay"])).toContain("MARK_other");
});
