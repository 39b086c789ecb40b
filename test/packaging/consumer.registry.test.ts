import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { scriptedServer } from "@understudy/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { publicEntries, workspacePackages } from "../../scripts/entries.mjs";
import { SCRATCH_PARENT } from "../../scripts/real/environment.mjs";
import { nodeDir, oldestNodeDir } from "../../scripts/real/paths.mjs";

const { packageManager } = JSON.parse(readFileSync("package.json", "utf8"));
const base = mkdtempSync(join(SCRATCH_PARENT, "understudy-consumer-"));
const tarballFolder = join(base, "tarballs");
const tarballs = () => readdirSync(tarballFolder).map((name) => join(tarballFolder, name));
const tool = (name) => resolve("node_modules/.bin", name);
const NODES = [oldestNodeDir, nodeDir].map((folder) => join(folder, "bin/node"));

async function run(file, args, options = {}) {
  try {
    return await promisify(execFile)(file, args, { maxBuffer: 2 ** 26, ...options });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

beforeAll(() =>
  run("npx", ["-y", packageManager, "-r", "--filter", "./packages/*", "pack", "--pack-destination", tarballFolder]),
);
afterAll(() => rmSync(base, { recursive: true, force: true }));

test("every tarball has its licence and source maps, and passes publint and attw", async () => {
  expect(tarballs()).toHaveLength(workspacePackages().length);
  for (const tarball of tarballs()) {
    const { stdout: files } = await run("tar", ["-tzf", tarball]);
    for (const wanted of ["package/LICENSE", "package/README.md", ".js.map"]) expect(files, tarball).toContain(wanted);
    await run(tool("publint"), ["--strict", tarball]);
    // The command has no types to check.
    if (files.includes(".d.ts")) await run(tool("attw"), [tarball, "--profile", "esm-only"]);
  }
});

/** The working tree as a repository, so that the test sees what is about to be committed. */
async function gitUrl() {
  const repository = join(base, "repository");
  const { stdout } = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter(Boolean)) cpSync(file, join(repository, file));
  const git = (...args) =>
    run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: repository });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Snapshot"]]) await git(...args);
  return `git+file://${repository}`;
}

describe.each([
  { recipe: "tarballs", sources: async () => tarballs(), prefix: "@understudy/" },
  { recipe: "a git URL", sources: async () => [await gitUrl()], prefix: "understudy/" },
])("installed from $recipe", ({ recipe, sources, prefix }) => {
  const cwd = join(base, recipe);
  const localize = (code) => code.replaceAll("@understudy/", prefix);
  const example = localize(/^```ts\n(.*?)^```/ms.exec(readFileSync("README.md", "utf8"))[1]);

  beforeAll(async () => {
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), '{ "private": true, "type": "module" }');
    await run(
      "npm",
      ["install", "--no-audit", "--no-fund", ...(await sources()), "@types/node@20", "@opentelemetry/api@1"],
      { cwd },
    );
  });

  test.each(NODES)("the demo runs on %s", async (node) => {
    const env = { ...process.env, PATH: [dirname(node), process.env.PATH].join(delimiter) };
    const { stdout, stderr } = await run(node, ["node_modules/.bin/understudy", "demo"], { cwd, env });
    expect(stdout + stderr).toMatch(/scripted/i);
  });

  test.each(NODES)("the README's example runs on %s", async (node) => {
    const server = await scriptedServer(["Hello from the local model."]);
    onTestFinished(() => server.close());
    // With no key and no login the CLIs are skipped, and the local model answers.
    writeFileSync(join(cwd, "example.js"), example.replace("http://localhost:8080", server.url));
    expect((await run(node, ["example.js"], { cwd })).stdout).toContain("Hello from the local model.");
  });

  test("a strict TypeScript consumer compiles, with every entry point's own types checked", async () => {
    const imports = publicEntries().map(({ specifier }, index) => `export * as entry${index} from "${specifier}";`);
    writeFileSync(join(cwd, "entries.ts"), localize(imports.join("\n")));
    writeFileSync(join(cwd, "example.ts"), example);
    const flags = "--noEmit --strict --exactOptionalPropertyTypes --module nodenext --target es2022 --types node".split(
      " ",
    );
    expect((await run(tool("tsc"), [...flags, "entries.ts", "example.ts"], { cwd })).stdout).toBe("");
  });
});
