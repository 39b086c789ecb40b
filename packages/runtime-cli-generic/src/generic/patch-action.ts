import type { ToolAction } from "@understudy/core";
import { compact } from "@understudy/core/internal";
import { type CurrentText, unifiedDiff } from "./unified-diff.ts";

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/;
const MOVE = /^\*\*\* Move to: (.+)$/;

interface PatchedFile {
  readonly verb: string;
  readonly path: string;
  readonly lines: string[];
}

/** The edit that a patch in the format of OpenAI's `apply_patch` asks for, before it is applied. */
export function patchAction(patch: string, current?: CurrentText): ToolAction {
  const files: PatchedFile[] = [];
  const paths: string[] = [];
  for (const line of patch.split(/\r?\n/)) {
    // Within an update, a line that starts with a space is context, whatever it says. Elsewhere Codex trims it.
    const bare = files.at(-1)?.verb === "Update" ? line.trimEnd() : line.trim();
    const [, verb, path] = FILE_HEADER.exec(bare) ?? [];
    const named = path ?? MOVE.exec(bare)?.[1];
    if (named !== undefined) paths.push(named);
    if (verb !== undefined && path !== undefined) files.push({ verb, path, lines: [] });
    else if (!bare.startsWith("*** ")) files.at(-1)?.lines.push(line);
  }
  const diff = files.map((file) => diffOfFile(file, current?.(file.path))).join("");
  return compact({ kind: "edit", paths, diff: diff || undefined });
}

function diffOfFile({ verb, path, lines }: PatchedFile, current: string | undefined): string {
  if (verb === "Delete") return unifiedDiff(path, current ?? "", "");
  if (verb === "Add") return unifiedDiff(path, current, side(lines.filter(Boolean), "-"));
  const hunks: string[][] = [[]];
  for (const line of lines) line.startsWith("@@") ? hunks.push([]) : hunks.at(-1)?.push(line);
  while (hunks.at(-1)?.at(-1) === "") hunks.at(-1)?.pop();
  // Its hunks have no line numbers. One that is not found exactly once is shown by itself.
  const diffs = hunks
    .filter((hunk) => hunk.length > 0)
    .map((hunk) => {
      const [before, after] = [side(hunk, "+"), side(hunk, "-")];
      const around = before ? current?.split(before) : undefined;
      return around?.length === 2 ? unifiedDiff(path, current, around.join(after)) : unifiedDiff(path, before, after);
    });
  return diffs.map((diff, index) => (index === 0 ? diff : diff.replace(/^.*\n.*\n/, ""))).join("");
}

function side(lines: readonly string[], without: "+" | "-"): string {
  return lines.flatMap((line) => (line.startsWith(without) ? [] : `${line.slice(1)}\n`)).join("");
}
