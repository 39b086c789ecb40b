import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { workspacePackages } from "../../scripts/entries.mjs";

const root = JSON.parse(readFileSync("package.json", "utf8"));
const packages = workspacePackages();
const { build } = createRequire(createRequire(import.meta.url).resolve("tsup"))("esbuild");

test.each(packages)("$name is ready to publish with the others", ({ folder, manifest }) => {
  expect(manifest).toMatchObject({
    version: packages[0].manifest.version,
    license: "MIT",
    sideEffects: false,
    engines: root.engines,
  });
  expect(existsSync(join(folder, "README.md"))).toBe(true);
});

test("the root package, which a git URL installs, depends on what the packages do", () => {
  const needed = packages.flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}));
  expect(root.dependencies).toEqual(Object.fromEntries(needed.filter(([name]) => !name.startsWith("@understudy/"))));
});

function installs(name) {
  const { dependencies = {} } = packages.find(({ manifest }) => manifest.name === name)?.manifest ?? {};
  return [name, ...Object.keys(dependencies).flatMap(installs)];
}

test("HTTP runtimes with failover install no execa, and CLI runtimes no undici", () => {
  expect(["@understudy/runtime-direct-api", "@understudy/failover"].flatMap(installs)).not.toContain("execa");
  expect(["@understudy/runtime-bespoke", "@understudy/failover"].flatMap(installs)).not.toContain("undici");
});

async function browserBundle(entry) {
  const options = { bundle: true, minify: true, format: "esm", platform: "browser", write: false };
  return (await build({ ...options, entryPoints: [`packages/core/dist/${entry}.js`] })).outputFiles[0].contents;
}

test("the catalog bundles for a browser in at most 15 KB gzipped", async () => {
  expect(gzipSync(await browserBundle("catalog")).length).toBeLessThanOrEqual(15_000);
});

test.each(["index", "effort", "provider-env", "web"])("core's %s bundles for a browser", async (entry) => {
  expect((await browserBundle(entry)).length).toBeGreaterThan(0);
});
