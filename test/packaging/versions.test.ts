import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { workspacePackages } from "../../scripts/entries.mjs";

test("a changeset for one package gives all of them one new version", () => {
  const cwd = mkdtempSync(join(tmpdir(), "understudy-versions-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const manifests = workspacePackages().map(({ folder }) => join(folder, "package.json"));
  const settings = ["package.json", "pnpm-workspace.yaml", ".changeset/config.json", "examples/chat/package.json"];
  for (const file of [...manifests, ...settings]) cpSync(file, join(cwd, file));
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
  writeFileSync(join(cwd, ".changeset/one.md"), '---\n"@understudy/otel": minor\n---\n\nAdds a span.\n');

  execFileSync(process.execPath, ["node_modules/@changesets/cli/bin.js", "version"], { cwd, stdio: "pipe" });

  const [major, minor] = workspacePackages()[0].manifest.version.split(".").map(Number);
  const versions = manifests.map((file) => JSON.parse(readFileSync(join(cwd, file), "utf8")).version);
  expect(new Set(versions)).toEqual(new Set([`${major}.${minor + 1}.0`]));
});
