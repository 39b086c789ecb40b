/** The valid name that `typed` is a near miss of, if any. */
export function suggest(typed: string, valid: readonly string[]): string | undefined {
  const wanted = typed.trim().toLowerCase();
  let best: string | undefined;
  let allowed = wanted.length > 4 ? 2 : 1;
  for (const name of valid) {
    if (Math.abs(name.length - wanted.length) > allowed) continue;
    const distance = editDistance(wanted, name.toLowerCase());
    if (distance > allowed) continue;
    best = name;
    allowed = distance - 1;
  }
  return best;
}

/** Counts two swapped letters as one slip. */
function editDistance(from: string, to: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 1; i <= from.length; i++) {
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      const swapped = from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1] ? beforeLast[j - 2] : undefined;
      const replaced = (last[j - 1] ?? 0) + (from[i - 1] === to[j - 1] ? 0 : 1);
      row.push(Math.min(replaced, (last[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, (swapped ?? Infinity) + 1));
    }
    [beforeLast, last] = [last, row];
  }
  return last[to.length] ?? 0;
}
