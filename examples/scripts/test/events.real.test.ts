import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BIN, shell } from "../../../packages/cli/test/shell.ts";
import { binaryOf } from "../../../test/real/harness.ts";

test("Python follows a run through its events", async () => {
  const { localAgent, workspace: cwd, env } = shell();
  await localAgent([{ call: { name: "look" } }, "Done."]);
  const args = [
    fileURLToPath(new URL("../events.py", import.meta.url)),
    process.execPath,
    BIN,
    "run",
    "Hi",
    "--agent",
    ".",
  ];
  const { stdout } = await promisify(execFile)(binaryOf("python3"), args, { cwd, env });
  expect(stdout).toMatch(/^Asking \w+\nCalling look\nDone\.\n$/);
});
