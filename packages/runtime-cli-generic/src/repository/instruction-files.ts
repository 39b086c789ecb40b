import { basename, dirname, join } from "node:path";
import { markdownUnder, pathsIn, realFile } from "./checkout.ts";

/** What the vendors' CLIs read between them. A trailing `/` marks a folder of rules. */
export const INSTRUCTION_FILES: readonly string[] = [
  ...["AGENTS.md", "AGENTS.override.md", "AGENT.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
  ...["GEMINI.md", "QWEN.md", ".kimi-code/AGENTS.md", ".github/copilot-instructions.md", ".cursorrules"],
  ...[".claude/rules/", ".github/instructions/", ".cursor/rules/", ".grok/rules/", ".kiro/steering/"],
];

/** The files that these names stand for in a folder, in any letter case. */
export function findInstructions(folder: string, names: readonly string[]): string[] {
  const listings = new Map<string, string[]>();
  return names.flatMap((name) => {
    const wanted = join(folder, name);
    if (name.endsWith("/")) return markdownUnder(wanted);
    const listing = listings.get(dirname(wanted)) ?? pathsIn(dirname(wanted));
    listings.set(dirname(wanted), listing);
    return listing.filter((path) => basename(path).toLowerCase() === basename(name).toLowerCase() && realFile(path));
  });
}

/** The files that one of these names stands for, spelt exactly as a CLI would open it. */
export function findExactly(folder: string, name: string): string[] {
  const path = join(folder, name);
  if (name.endsWith("/")) return markdownUnder(path);
  return realFile(path) ? [path] : [];
}
