import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { binaryOf, scratch } from "../../../test/real/harness.ts";

test("on a full disk calls go on, budgets refuse, files stay whole, and spend arrives once there is room", async () => {
  const disk = scratch().workspace;
  const mount = ["--dev-bind", "/", "/", "--size", String(256 * 1024), "--tmpfs", disk];
  const script = fileURLToPath(new URL("support/fill-disk.ts", import.meta.url));
  const { stdout } = await promisify(execFile)(binaryOf("bwrap"), [
    ...mount,
    process.execPath,
    "--import",
    "tsx",
    script,
    disk,
  ]);
  expect(JSON.parse(stdout)).toEqual({
    warnings: ["spend_not_recorded"],
    refusal: expect.stringMatching(/budget cannot be checked: ENOSPC/),
    edit: expect.stringMatching(/config.toml was not changed: ENOSPC/),
    stored: ["a"],
    spentWhileFull: 0.25,
    spentAfter: 0.75,
  });
});
