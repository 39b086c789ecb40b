import { EMPTY_VIEW, readEvents, reduceView } from "/lib/web.js";
import { api, dollars, errorNote, h, oneAtATime } from "/shared/dom.js";
import { explain } from "./states.js";
import { table } from "./table.js";

const tokens = new Intl.NumberFormat("en", { notation: "compact" });
/** The user's choice outlasts a model that does not take it. */
let wantedEffort = "";

/** A runtime's models, the effort levels of the chosen one, and a way to try the choice. */
export function modelPicker(runtime, models, afterRun) {
  if (models.length === 0) return [h("p", { className: "quiet" }, "It chooses its own model.")];
  const effort = h("select", { ariaLabel: "Effort", onchange: chooseEffort });
  const code = h("code", { className: "note" });
  const reply = h("div", { className: "stack", role: "status" });
  const tryIt = h("button", { className: "primary", onclick: oneAtATime(sayHello) }, "Send a test message");
  let model;
  const choice = () => ({ model, effort: effort.value || undefined });

  function choose({ id, efforts = [] }) {
    model = id;
    effort.replaceChildren(new Option("Default effort", ""), ...efforts.map((level) => new Option(level)));
    effort.value = efforts.includes(wantedEffort) ? wantedEffort : "";
    effort.disabled = efforts.length === 0;
    showChoice();
  }

  function chooseEffort() {
    wantedEffort = effort.value;
    showChoice();
  }

  function showChoice() {
    code.textContent = `registry.runtime("${runtime}", ${JSON.stringify(choice(), null, " ")})`;
  }

  async function sayHello() {
    let view = EMPTY_VIEW;
    let costUsd;
    reply.replaceChildren(...renderReply(view));
    for await (const event of readEvents(api(`hello/${runtime}`, { body: choice() }))) {
      view = reduceView(view, event);
      costUsd = event.response?.costUsd;
      reply.replaceChildren(...renderReply(view, costUsd));
    }
    reply.scrollIntoView({ block: "nearest" });
    await afterRun();
  }

  const first = models.find(({ isDefault }) => isDefault) ?? models[0];
  const rows = models.map((one) => {
    const { id, efforts, contextTokens, price } = one;
    const radio = h("input", { type: "radio", name: "model", checked: one === first, onchange: () => choose(one) });
    return [
      h("label", {}, radio, id),
      efforts?.length ? [...new Set([efforts[0], efforts.at(-1)])].join(" to ") : "–",
      contextTokens ? tokens.format(contextTokens) : "–",
      price ? `${dollars(price.input)} / ${dollars(price.output)}` : "–",
    ];
  });
  choose(first);
  const headings = [`Model (${models[0].source} list)`, "Effort", "Context", "1M tokens in / out"];
  return [table(headings, rows), code, h("div", { className: "row" }, effort, tryIt), reply];
}

function renderReply({ status, text, error, attempts }, costUsd) {
  if (error) return [errorNote(explain({ ...(attempts.at(-1)?.error ?? error), retryAt: error.retryAt }))];
  if (status === "running") return [h("p", { className: "quiet" }, text || "Waiting…")];
  const cost =
    costUsd === undefined
      ? h("p", { className: "note warn" }, "Its cost is unknown: this model has no price, or reported no usage.")
      : h("p", { className: "quiet" }, `It cost ${dollars(costUsd)}.`);
  return [h("p", {}, text), cost];
}
