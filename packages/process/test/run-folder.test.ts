import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createRunFolder } from "../src/run-folder.ts";
import { scratchFolder } from "./children.ts";

test("it is private, and goes with everything in it but not with what it links to", async () => {
  const listeners = process.listenerCount("exit");
  const kept = scratchFolder();
  writeFileSync(join(kept, "login"), "mine");
  const folder = await createRunFolder();
  const file = await folder.write("a/b/c.json", "{}");
  expect([folder.path, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  symlinkSync(kept, join(await folder.folder("home"), "link"));
  chmodSync(join(folder.path, "a/b"), 0o500);
  await folder.remove();
  expect(existsSync(folder.path)).toBe(false);
  expect(readFileSync(join(kept, "login"), "utf8")).toBe("mine");
  expect(process.listenerCount("exit")).toBe(listeners);
});

test("a link that an agent left in it leads no write outside", async () => {
  const outside = scratchFolder();
  writeFileSync(join(outside, "1.png"), "mine");
  const folder = await createRunFolder();
  onTestFinished(folder.remove);
  symlinkSync(outside, join(folder.path, "images"));
  symlinkSync(join(outside, "1.png"), join(folder.path, "record"));
  const written = [await folder.write("images/1.png", "ours"), await folder.write("record", "ours")];
  expect([join(outside, "1.png"), ...written].map((path) => readFileSync(path, "utf8"))).toEqual([
    "mine",
    "ours",
    "ours",
  ]);
});

test("it goes with many files in it too", async () => {
  const folder = await createRunFolder();
  await Promise.all(Array.from({ length: 100 }, (_, index) => folder.write(`cache/${index}`, "")));
  await folder.remove();
  expect(existsSync(folder.path)).toBe(false);
});

test("a missing temporary folder is a clear error that cools nothing", async () => {
  vi.stubEnv("TMPDIR", join(scratchFolder(), "missing"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const error = await createRunFolder().catch((thrown) => thrown);
  expect(error).toMatchObject({ kind: "unavailable", scope: "request" });
  expect(error.message).toContain("TMPDIR");
});
