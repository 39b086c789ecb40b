import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { findProgram, PINNED_CLIS } from "../../scripts/real/paths.mjs";
import { binaryOf, CLIS, leftoverProcesses, pathWithoutSandbox, scratch } from "./harness.ts";

test.each(CLIS)("%s on PATH is the pinned version", (cli) => {
  expect(execFileSync(cli, ["--version"], { encoding: "utf8" })).toContain(PINNED_CLIS[cli].version);
});

test("the tests get a scratch home and none of the machine's keys or endpoints", () => {
  expect(process.env.HOME).toContain("understudy-home-");
  expect(Object.keys(process.env).filter((name) => /KEY|TOKEN|SECRET|PROXY|_BASE_URL/i.test(name))).toEqual([]);
});

test("the PATH without a sandbox lacks bubblewrap and keeps the rest", () => {
  const folders = pathWithoutSandbox().split(delimiter);
  expect(binaryOf("bwrap")).toBeDefined();
  expect(findProgram("bwrap", folders)).toBeUndefined();
  expect(findProgram("bash", folders)).toBeDefined();
  expect(findProgram("claude", folders)).toBe(binaryOf("claude"));
});

test("a process left in the workspace is found until it ends", async () => {
  const { workspace } = scratch();
  expect(readdirSync(workspace)).toEqual([]);
  const child = spawn("sleep", ["30"], { cwd: workspace });
  expect(await leftoverProcesses(workspace)).toEqual([expect.stringContaining("sleep 30")]);
  child.kill();
  await once(child, "exit");
  expect(await leftoverProcesses(workspace)).toEqual([]);
});
