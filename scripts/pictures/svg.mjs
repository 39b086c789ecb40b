import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../workspace.mjs";

export const COLORS = { text: "#e6edf3", dim: "#8b949e", green: "#3fb950", red: "#ff7b72", blue: "#79c0ff" };

const escaped = (text) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);

export function label(x, y, text, color = "text", anchor = "start") {
  return `<text x="${x}" y="${y}" fill="${COLORS[color]}" text-anchor="${anchor}" xml:space="preserve">${escaped(text)}</text>`;
}

/** On a dark card of its own, so that it reads the same on a light page and a dark one. */
export function savePicture(name, { title, width, height }, shapes) {
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>`,
    ...shapes,
    "</svg>\n",
  ];
  writeFileSync(join(root, "docs/images", name), lines.join("\n"));
}
