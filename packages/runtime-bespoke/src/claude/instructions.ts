import { type CliTurn, repositoryInstructions } from "@understudy/runtime-cli-generic/internal";

const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];

/**
 * The repository's instructions that Claude Code 2.1.358 stops reading once it ignores settings files: those of the
 * folders above `cwd`, and `AGENTS.md` where `cwd` has no `CLAUDE.md`.
 */
export function unreadInstructions(turn: Pick<CliTurn, "cwd" | "warn">): string[] {
  return repositoryInstructions(turn, (existing, { isCwd }) => {
    // Nothing expands the `@AGENTS.md` that is often all of a parent's CLAUDE.md, so both files are given.
    if (!isCwd) return existing([...CLAUDE_FILES, "AGENTS.md"]);
    return existing(CLAUDE_FILES).length > 0 ? [] : existing(["AGENTS.md"]);
  });
}
