import { execFileSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { openGitHistory } from "../src/internal.ts";

export const signal = new AbortController().signal;

// Runs find each other through the temporary folder, and another file's test may have the usual one as its `cwd`.
const [usual, own] = [process.env.TMPDIR, mkdtempSync(join(tmpdir(), "workspace-tests-"))];
chmodSync(own, 0o1777);
process.env.TMPDIR = own;
/** Where the tests' saved work goes. */
export const home = join(own, "home");
process.env.UNDERSTUDY_HOME = home;
afterAll(() => {
  if (usual === undefined) delete process.env.TMPDIR;
  else process.env.TMPDIR = usual;
  rmSync(own, { recursive: true, force: true });
});

export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "workspace-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

let path = process.env.PATH;
const env = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.test",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.test",
};

/** Has the product, the user and the agents use the Git in `prefix`, until the test ends. */
export function useGit(prefix: string) {
  const usualPath = path;
  process.env.PATH = path = `${prefix}/bin:${path}`;
  onTestFinished(() => {
    process.env.PATH = path = usualPath;
  });
}

/** Shell commands, as a user or an agent would type them. */
export function sh(cwd: string, script: string, input?: string) {
  return execFileSync("sh", ["-ec", script], {
    cwd,
    env: { ...env, PATH: path },
    input,
    encoding: "utf8",
    stdio: "pipe",
  });
}

export function write(root: string, files: Record<string, string | Buffer>) {
  for (const [path, data] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), data);
  }
  return root;
}

export function repository(files: Record<string, string | Buffer>, root = scratch()) {
  sh(write(root, files), "git init -q --template= . && git add -A && git commit -qm first --allow-empty");
  return root;
}

/** Every entry with its kind, permissions and bytes, read without git. */
export function treeOf(root: string, { withGit = false } = {}) {
  const tree: Record<string, string> = {};
  function visit(folder: string) {
    for (const name of readdirSync(Buffer.from(`${root}/${folder}`, "latin1"), "latin1")) {
      if (name === ".git" && !withGit) continue;
      const path = Buffer.from(`${root}/${folder}${name}`, "latin1");
      const stats = lstatSync(path);
      const mode = (stats.mode & 0o777).toString(8);
      if (stats.isSymbolicLink()) tree[folder + name] = `link ${readlinkSync(path, "latin1")}`;
      else if (stats.isFile()) tree[folder + name] = `${mode} ${readFileSync(path, "latin1")}`;
      else if (stats.isDirectory()) {
        tree[`${folder}${name}/`] = mode;
        visit(`${folder}${name}/`);
      }
    }
  }
  visit("");
  return tree;
}

/** The text of each file in one part of a saved folder. */
export function savedFiles({ savedIn }, part = "files") {
  const entries = Object.entries(treeOf(join(savedIn, part))).filter(([path]) => !path.endsWith("/"));
  return Object.fromEntries(entries.map(([path, entry]) => [path, entry.replace(/^\d+ /, "")]));
}

/** One attempt: a checkpoint, `work`, and another. */
export async function attempt(cwd: string, work: string | (() => unknown), keepsContents = true) {
  const history = await openGitHistory(cwd, { keepsContents, runKey: crypto.randomUUID(), signal });
  onTestFinished(() => history.close());
  await history.watchForWriters();
  const before = await history.checkpoint(undefined, signal);
  if (keepsContents) await history.prepareRestore(before, signal);
  await (typeof work === "string" ? sh(cwd, work) : work());
  const after = await history.checkpoint(before, signal);
  const { changes, isComplete } = await history.compare(before, after);
  return {
    changes: changes.map(({ change, path }) => `${change} ${path}`),
    isComplete,
    patch: () => history.patch(before, after),
    restore: () => history.restore(before, after),
    close: () => history.close(),
  };
}
