import { PINNED_CLIS } from "../../scripts/real/paths.mjs";

/** Set by `npm run test:matrix`, which runs each night and before a release. */
export const IS_WHOLE_MATRIX = "UNDERSTUDY_TEST_MATRIX" in process.env;

/** Each takes half a second of CPU to start. */
export const QUICK_CLIS: readonly string[] = ["claude", "codex", "grok"];
/** Each takes 2 to 4 s. */
export const SLOW_CLIS: readonly string[] = Object.keys(PINNED_CLIS).filter((id) => !QUICK_CLIS.includes(id));

/**
 * The cases that one CLI runs, out of a list that is repeated on them all. The CLIs in `group` share the list, so that
 * each of them runs a case and each case runs on one of them. In the whole matrix, every CLI runs every case.
 */
export function shareOf<Case>(id: string, cases: readonly Case[], group = SLOW_CLIS): readonly Case[] {
  if (IS_WHOLE_MATRIX || !group.includes(id)) return cases;
  const shares = Math.min(cases.length, group.length);
  return cases.filter((_, index) => index % shares === group.indexOf(id) % shares);
}

/** The CLIs for a single case that guards no access: the quick ones and one slow one, or in the whole matrix all. */
export function quickAnd(slow: string): string[] {
  return [...QUICK_CLIS, ...(IS_WHOLE_MATRIX ? SLOW_CLIS : [slow])];
}
