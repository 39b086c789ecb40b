import { join } from "node:path";
import { CATALOG } from "@understudy/core/catalog";
import { expect, test } from "vitest";
import { shell } from "./shell.ts";

test("install puts an npm-channel CLI in a scratch prefix, and runtimes then finds it", async () => {
  const { verified } = CATALOG.kimi;
  const install = { package: `${CATALOG.kimi.install?.package}@${verified}` };
  const { understudy, json, root, bin } = shell({ AGENT_HARNESS_CONFIG: JSON.stringify({ kimi: { install } }) });
  // The runner's home and variables say where the registry is.
  const { stderr, stdout, code } = await understudy(["install", "kimi", "--prefix", root], { env: process.env });
  expect(stderr).toContain(`npm install -g --prefix ${root} ${install.package}`);
  expect({ stdout, code }).toEqual({ stdout: expect.stringMatching(/kimi +installed/), code: 0 });
  const found = { runtime: "kimi", installed: true, version: verified, path: join(bin, "kimi") };
  expect(await json(["runtimes"])).toContainEqual(expect.objectContaining(found));
});
