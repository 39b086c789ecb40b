import { EMPTY_VIEW, readEvents, reduceView } from "/lib/web.js";
import { api, byId, dollars, h } from "/shared/dom.js";
import { renderAnswer } from "./answer.js";

const demoTenants = await (await api("demo")).json();
const tokenField = byId(demoTenants.length > 0 ? "tenant" : "token");
const call = (path, options) =>
  api(path, { ...options, headers: { authorization: `Bearer ${tokenField.value.trim()}` } });
const conversation = () => `conversations/${location.hash.slice(1)}`;
let turn;

function showError(error) {
  if (error.name !== "AbortError") byId("log").append(h("p", { className: "bad", role: "alert" }, error.message));
}

function message({ role, text }) {
  return h("p", { className: role === "user" ? "question" : "text" }, text);
}

async function showBudget() {
  const { spentUsd, unpricedUsd, budgetUsd } = await (await call("budget")).json();
  byId("budget").textContent = `${dollars(spentUsd + unpricedUsd)} of ${dollars(budgetUsd)} this month`;
}

async function openConversation() {
  turn?.abort();
  if (!location.hash) history.replaceState(null, "", `#${crypto.randomUUID()}`);
  sessionStorage.token = tokenField.value;
  byId("log").replaceChildren();
  if (!tokenField.value) return tokenField.focus();
  byId("log").prepend(...(await (await call(conversation())).json()).map(message));
  await showBudget();
}

async function ask(prompt) {
  const answer = h("div", { className: "answer" });
  const decide = (id, approved) => call(`approvals/${id}`, { body: { approved } }).catch(showError);
  byId("log").append(message({ role: "user", text: prompt }), answer);
  turn = new AbortController();
  setBusy(true);
  try {
    const response = await call(conversation(), { body: { prompt }, signal: turn.signal });
    byId("prompt").value = "";
    let view = EMPTY_VIEW;
    for await (const event of readEvents(response)) {
      view = reduceView(view, event);
      answer.replaceChildren(...renderAnswer(view, decide));
      byId("scroller").scrollTop = byId("scroller").scrollHeight;
    }
    await showBudget();
  } finally {
    setBusy(false);
  }
}

function setBusy(isBusy) {
  Object.assign(byId("send"), { hidden: isBusy, disabled: isBusy });
  byId("stop").hidden = !isBusy;
}

const reopen = () => openConversation().catch(showError);
window.onhashchange = reopen;
tokenField.onchange = reopen;
byId("new").onclick = () => location.assign(`#${crypto.randomUUID()}`);
byId("stop").onclick = () => turn.abort();
byId("suggestion").onclick = ({ target }) => ask(target.textContent).catch(showError);
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  ask(byId("prompt").value).catch(showError);
};

byId("tenant").append(...demoTenants.map(({ name, token }) => new Option(name, token)));
byId("scripted").hidden = demoTenants.length === 0;
tokenField.hidden = false;
tokenField.value = sessionStorage.token ?? tokenField.value;
reopen();
