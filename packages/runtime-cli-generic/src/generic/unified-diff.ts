const CONTEXT_LINES = 3;

/** The text of a file before the call, where that can be known. */
export type CurrentText = (path: string) => string | undefined;

/** A diff of one hunk, from the first changed line to the last. Without `before`, the file is new. */
export function unifiedDiff(path: string, before: string | undefined, after: string): string {
  const [old, now] = [linesOf(before ?? ""), linesOf(after)];
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  while (head < shorter && old[head] === now[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const header = `--- ${before === undefined ? "/dev/null" : path}\n+++ ${path}\n`;
  if (head === old.length && head === now.length) return header;

  const start = Math.max(0, head - CONTEXT_LINES);
  const hidden = Math.max(0, tail - CONTEXT_LINES);
  const range = (lines: readonly string[]): string => {
    const count = lines.length - start - hidden;
    return `${count === 0 ? start : start + 1},${count}`;
  };
  return [
    `${header}@@ -${range(old)} +${range(now)} @@\n`,
    marked(" ", old.slice(start, head)),
    marked("-", old.slice(head, old.length - tail)),
    marked("+", now.slice(head, now.length - tail)),
    marked(" ", old.slice(old.length - tail, old.length - hidden)),
  ].join("");
}

/** Each with its line end. */
function linesOf(text: string): string[] {
  return text ? text.split(/(?<=\n)/) : [];
}

function marked(mark: string, lines: readonly string[]): string {
  return lines.map((line) => mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");
}
