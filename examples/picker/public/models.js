import { EMPTY_VIEW, readEvents, reduceView } from "/lib/web.js";
import { api, dollars, h } from "/shared/dom.js";
import { table } from "./table.js";

const tokens = new Intl.NumberFormat("en", { notation: "compact" });

/** A runtime's models, the effort levels of the chosen one, and a way to try the choice. */
export function modelPicker(runtime, models, afterRun) {
  if (models.length === 0) return [h("p", { className: "quiet" }, "It chooses its own model.")];
  const effort = h("select", { ariaLabel: "Effort", onchange: showChoice });
  const code = h("code", { className: "note" });
  const reply = h("p", { className: "quiet spacer", role: "status" });
  const tryIt = h("button", { className: "primary", onclick: sayHello }, "Send a test message");
  let model;
  const choice = () => ({ model, effort: effort.value || undefined });

  function choose({ id, efforts = [] }) {
    model = id;
    effort.replaceChildren(new Option("Default effort", ""), ...efforts.map((level) => new Option(level)));
    effort.disabled = efforts.length === 0;
    showChoice();
  }

  function showChoice() {
    code.textContent = `registry.runtime("${runtime}", ${JSON.stringify(choice(), null, " ")})`;
  }

  async function sayHello() {
    tryIt.disabled = true;
    let view = EMPTY_VIEW;
    for await (const event of readEvents(api(`hello/${runtime}`, { body: choice() }))) {
      view = reduceView(view, event);
      reply.textContent = (view.attempts.at(-1)?.error ?? view.error)?.message ?? (view.text || "Waiting…");
    }
    tryIt.disabled = false;
    await afterRun();
  }

  const rows = models.map((one, index) => {
    const { id, efforts, contextTokens, price } = one;
    const radio = h("input", { type: "radio", name: "model", checked: index === 0, onchange: () => choose(one) });
    return [
      h("label", {}, radio, id),
      efforts?.length ? [...new Set([efforts[0], efforts.at(-1)])].join(" to ") : "–",
      contextTokens ? tokens.format(contextTokens) : "–",
      price ? `${dollars(price.input)} / ${dollars(price.output)}` : "–",
    ];
  });
  choose(models[0]);
  const headings = [`Model (${models[0].source} list)`, "Effort", "Context", "1M tokens in / out"];
  return [table(headings, rows), code, h("div", { className: "row" }, effort, tryIt, reply)];
}
