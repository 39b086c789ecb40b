import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { leftoverProcesses } from "../../../test/real/harness.ts";
import { sh } from "../../workspace/test/trees.ts";
import { shell } from "./shell.ts";

/** Two agents of the user's own, each a Node program that appends its name to `a`. */
function project() {
  const user = shell({ SERVICE_API_KEY: "dummy-key", PLAIN: "seen" });
  const entries = ["one", "two"].map((id) => {
    const binary = user.program(id, `require("fs").appendFileSync("a", "${id}\\n"); console.log("${id} is done");`);
    return [id, { binary, template: ["{{PROMPT}}"] }];
  });
  user.write("a", "");
  const env = { AGENT_HARNESS_CONFIG: JSON.stringify(Object.fromEntries(entries)) };
  const args = (flags: string[]) => ["run", "Fix it", "--runtime", "one,two", "--permission", "full-access", ...flags];
  return {
    ...user,
    run: (...flags: string[]) => user.understudy(args(flags), { env }),
    begin: (...flags: string[]) => user.start(args(flags), { env }),
    read: (path: string) => readFileSync(join(user.workspace, path), "utf8"),
  };
}

test("a run lists the files that it changed", async () => {
  expect(await project().run()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("1 file changed:\n  modified a\n"),
  });
});

test("a failed check goes back, is rolled back and saved, and the next agent's patch is kept", async () => {
  const { run, read, home, workspace } = project();
  const flags = ["--check", "grep -q two a", "--retries", "1", "--rollback", "--isolate", "--patch", "fix.patch"];
  const { code, stdout, stderr } = await run(...flags);
  expect(stderr).toMatch(/exited with 1.*back to one.*undone.*switching to two.*changed in the copy/s);
  expect([code, stdout, read("a")]).toEqual([0, "two is done\n", ""]);
  expect(sh(workspace, "git apply fix.patch; cat a")).toBe("two\n");
  const undone = join(home, ".understudy/undone");
  expect(readdirSync(undone).map((name) => readFileSync(join(undone, name), "utf8"))).toEqual([
    expect.stringContaining("+one\n+one\n"),
  ]);
});

test("the check gets the environment without its keys, and the patch is written after a failure", async () => {
  const { run, read } = project();
  const { code, stderr } = await run("--check", "echo $PLAIN:$SERVICE_API_KEY:; false", "--patch", "fix.patch");
  expect([code, stderr]).toEqual([1, expect.stringContaining("seen::")]);
  expect(read("fix.patch")).toContain("+one\n+two\n");
});

test("an interrupt ends the check and all that it started", async () => {
  const { begin, workspace } = project();
  const { child, result } = begin("--check", "touch started; sleep 600 & wait");
  await vi.waitFor(() => expect(existsSync(join(workspace, "started"))).toBe(true), 50_000);
  child.kill("SIGINT");
  expect([(await result).code, await leftoverProcesses(workspace)]).toEqual([130, []]);
});

test("an agent file's chain takes the check too", async () => {
  const { localAgent, understudy } = shell();
  const server = await localAgent(["Done."]);
  const { code } = await understudy(["run", "--agent", ".", "Hi", "--check", "echo red; false", "--retries", "1"]);
  expect([code, server.requests[1]?.prompt]).toEqual([1, expect.stringContaining("\\nred")]);
});

test.each([
  [["--retries", "1"], "needs --check"],
  [["--check", " "], "needs a command"],
  [["--isolate"], "Add --patch"],
  [["--patch", "missing/fix.patch"], "Cannot write"],
  [["--patch", "."], "Cannot write"],
])("%j is refused before anything runs", async (flags, message) => {
  const { run, read } = project();
  expect([await run(...flags), read("a")]).toMatchObject([{ code: 2, stderr: expect.stringContaining(message) }, ""]);
});
