import { h } from "/shared/dom.js";

export function table(headings, rows) {
  const row = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h(tag, {}, cell)),
    );
  return h(
    "div",
    { className: "scroll" },
    h(
      "table",
      {},
      row("th", headings),
      rows.map((cells) => row("td", cells)),
    ),
  );
}
