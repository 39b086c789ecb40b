import { compare } from "./compare.mjs";
import { inFreshProcess } from "./fresh-process.mjs";

/**
 * Rows that compare each of `dimensions`, given as `[usual size, repeats]`, with ten times its size. The module's
 * `sample(dimension, size, repeats)` returns the `measures`, each of which may grow `atMost` times.
 */
export async function tenfoldRows(moduleUrl, dimensions, measures, atMost) {
  const rows = [];
  for (const [dimension, [size, repeats]] of Object.entries(dimensions)) {
    const at = (scale) => () => inFreshProcess(moduleUrl, "sample", [dimension, size * scale, repeats]);
    const { usual, tenfold } = await compare({ usual: at(1), tenfold: at(10) }, { rounds: 3 });
    for (const { key, label, unit } of measures) {
      const name = `${(size * 10).toLocaleString("en-US")} ${dimension}: ${label}`;
      const against = `at ${size.toLocaleString("en-US")}`;
      rows.push({ name, value: tenfold[key], baseline: usual[key], against, unit, atMost });
    }
  }
  return rows;
}
