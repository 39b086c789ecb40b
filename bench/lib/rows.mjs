/**
 * Adds a row's `ratio` (when it has a `baseline`) and whether it `missed` its target (when it has `atMost`).
 * The target applies to the ratio, or to the value when there is no baseline. A figure that is no number misses.
 */
export function judge(row) {
  const hasBaseline = "baseline" in row;
  const value = row.value ?? Number.NaN;
  const ratio = hasBaseline ? value / (row.baseline ?? Number.NaN) : undefined;
  return { ...row, value, ratio, missed: row.atMost !== undefined && !((ratio ?? value) <= row.atMost) };
}

export function formatRow({ name, value, baseline, against = "baseline", unit = "ms", ratio, atMost, missed, note }) {
  const own = `${figure(value)} ${unit}`;
  const result =
    ratio === undefined ? own : `${figure(ratio)}x ${against} (${own} against ${figure(baseline)} ${unit})`;
  const target = atMost === undefined ? "" : `, target at most ${atMost}${ratio === undefined ? ` ${unit}` : "x"}`;
  const verdict = atMost === undefined ? "" : missed ? "MISS" : "ok";
  return `  ${verdict.padEnd(4)}  ${name}: ${result}${target}${note ? `; ${note}` : ""}`;
}

function figure(number) {
  return Number(number).toLocaleString(
    "en-US",
    number >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}
