/**
 * Runs each contender once a round, rotating their order so that drift and position favour none.
 * A contender returns an object of numbers; the result has the median of each, by contender.
 * `UNDERSTUDY_BENCH_ROUNDS` overrides `rounds`.
 */
export async function compare(contenders, { rounds = 5, warmups = 0 } = {}) {
  const { UNDERSTUDY_BENCH_ROUNDS: override } = process.env;
  const count = Number(override ?? rounds);
  if (!Number.isInteger(count) || count < 1) throw new Error(`Rounds must be 1 or more, not ${override ?? rounds}.`);
  const names = Object.keys(contenders);
  const samples = new Map(names.map((name) => [name, []]));
  for (let round = 0; round < warmups + count; round++) {
    for (const place of names.keys()) {
      const name = names[(place + round) % names.length];
      const sample = await contenders[name]();
      if (round >= warmups) samples.get(name).push(sample);
    }
  }
  return Object.fromEntries([...samples].map(([name, taken]) => [name, medians(taken)]));
}

export function median(values) {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function medians(samples) {
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(samples.map((sample) => sample[key]))]));
}
