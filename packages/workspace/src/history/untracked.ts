import { fieldsOf, type GitCall } from "../git/run-git.ts";
import type { Shadow } from "../git/shadow.ts";
import type { GitPath } from "../paths.ts";

/** What an index does not list. A folder stands for all that is in it. */
export interface Untracked {
  /** Some of them may be ignored. */
  readonly paths: readonly GitPath[];
  /** Those that are known to be, and were left out. */
  ignored(): GitPath[];
  /** Folders that git could not open. */
  readonly closed: readonly GitPath[];
}

/** Up to here, asking about each path is quicker than a second pass over the tree. */
const MAX_ASKED_ABOUT = 2000;

export async function listUntracked({ git, scope }: Shadow, call: GitCall): Promise<Untracked> {
  const all = await git(["ls-files", "-zo", "--directory", ...scope], call);
  const closed = Array.from(
    all.stderr.matchAll(/^warning: could not open directory '(.*)': /gm),
    ([, one = ""]) => one,
  );
  const paths = fieldsOf(all);
  if (paths.length <= MAX_ASKED_ABOUT) return { paths, ignored: () => [], closed };
  const wanted = new Set(fieldsOf(await git(["ls-files", "-zo", "--directory", "--exclude-standard", ...scope], call)));
  return { paths: [...wanted], ignored: () => paths.filter((path) => !wanted.has(path)), closed };
}
