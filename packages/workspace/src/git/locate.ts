import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Binary } from "@understudy/process/internal";
import { type GitPath, toGitPath, toText } from "../paths.ts";
import { fieldsOf, gitIn } from "./run-git.ts";

/** The user's repository, which is only ever read. */
export interface Repository {
  /** Holds the index and `HEAD`. */
  readonly gitFolder: string;
  /** Holds the objects and refs. It differs from `gitFolder` in a linked work tree. */
  readonly commonFolder: string;
  readonly objectFormat: string;
}

/** Where `cwd` stands. */
export interface Place {
  /** The top of the work tree. Outside a repository, `cwd` itself. */
  readonly root: string;
  /** The way from there to `cwd`, or empty. */
  readonly prefix: GitPath;
  readonly repository: Repository | undefined;
  /** The user's `core.*` settings that say how files are read, by lower-case name. None of them names a program. */
  readonly settings: ReadonlyMap<string, string>;
  /** The user's own ignore and attribute files, the one that wins last. */
  readonly excludeFiles: readonly string[];
  readonly attributeFiles: readonly string[];
  /** The commit that is checked out now, or empty. */
  head(): Promise<string>;
}

const SETTINGS = "^core\\.(excludesfile|attributesfile|autocrlf|ignorecase|symlinks|precomposeunicode)$";
const LOCATE = ["--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-common-dir", "--show-object-format"];
/** What git exits with outside a repository, and in one that it does not trust. */
const FATAL = 128;

/** These commands alone see the repository's configuration. None of them reads the index or runs anything. */
export async function locate(binary: Binary, given: string, signal: AbortSignal): Promise<Place> {
  const cwd = realpathSync.native(given);
  const git = gitIn(binary, cwd, { GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL });
  const [located, configured] = await Promise.all([
    git(["rev-parse", ...LOCATE], { signal, answers: [FATAL] }),
    git(["config", "-z", "--get-regexp", SETTINGS], { signal, answers: [1, FATAL] }),
  ]);
  const [top = "", prefix = "", gitFolder = "", common = "", objectFormat = ""] = toText(located.stdout).split("\n");
  const isInside = objectFormat.startsWith("sha") && resolve(top, prefix) === cwd;
  // To a repository that ignores `cwd`, such as one of dotfiles in the home folder, nothing in it would ever change.
  const isIgnored =
    isInside &&
    prefix !== "" &&
    (await git(["check-ignore", "--no-index", "."], { signal, answers: [1] })).stdout !== "";
  const repository =
    isInside && !isIgnored ? { gitFolder, commonFolder: resolve(cwd, common), objectFormat } : undefined;
  const root = repository ? resolve(top) : cwd;
  const settings = new Map(fieldsOf(configured).map(settingOf));

  function userFiles(setting: string, inHome: string, inRepository: string): string[] {
    const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", inHome);
    const global = resolve(root, settings.get(setting)?.replace(/^~(?=\/)/, homedir) ?? usual);
    return repository ? [global, join(repository.commonFolder, "info", inRepository)] : [global];
  }

  return {
    root,
    prefix: repository ? toGitPath(prefix) : "",
    repository,
    settings,
    excludeFiles: userFiles("excludesfile", "ignore", "exclude"),
    attributeFiles: userFiles("attributesfile", "attributes", "attributes"),
    head: async () => (await git(["rev-parse", "-q", "--verify", "HEAD"], { answers: [1, FATAL] })).stdout,
  };
}

function settingOf(field: string): [string, string] {
  const [name = "", value = "true"] = toText(field).split("\n");
  return [name.slice("core.".length), value];
}
