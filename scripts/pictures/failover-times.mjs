// Draws the chart in docs/performance.md from the last `npm run bench -- failover`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cache } from "../real/paths.mjs";
import { COLORS, label, savePicture } from "./svg.mjs";

const TITLE = "From a provider's error to the next runtime: the slowest of 429, 500 and 401";
const [WIDTH, LEFT, TOP, ROW, PIXELS_PER_MS] = [820, 110, 92, 30, 0.8];

const { rows } = JSON.parse(readFileSync(join(cache, "bench/failover.json"), "utf8"));
const cliOf = ({ name }) => name.split(",")[0];
const clis = [...new Set(rows.map(cliOf))];

function bar(x, y, width, color) {
  return `<rect x="${x}" y="${y - 12}" width="${Math.round(width)}" height="14" rx="2" fill="${COLORS[color]}"/>`;
}

const bars = clis.flatMap((cli, index) => {
  const own = rows.filter((row) => cliOf(row) === cli && /\d$/.test(row.name));
  const [startMs, requestMs] = ["value", "toRequestMs"].map((key) =>
    Math.round(Math.max(...own.map((row) => row[key]))),
  );
  const y = TOP + index * ROW;
  return [
    label(LEFT - 12, y, cli, "text", "end"),
    bar(LEFT, y, requestMs * PIXELS_PER_MS, "dim"),
    bar(LEFT, y, startMs * PIXELS_PER_MS, "green"),
    label(LEFT + Math.round(requestMs * PIXELS_PER_MS) + 10, y, `${startMs} / ${requestMs} ms`),
  ];
});

savePicture("failover-times.svg", { title: TITLE, width: WIDTH, height: TOP + clis.length * ROW }, [
  label(24, 32, TITLE),
  bar(24, 58, 14, "green"),
  label(46, 58, "the next attempt starts", "dim"),
  bar(280, 58, 14, "dim"),
  label(302, 58, "the fallback CLI has started and asks its model", "dim"),
  ...bars,
]);
