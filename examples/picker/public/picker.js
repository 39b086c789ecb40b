import { CATALOG } from "/lib/catalog.js";
import { api, byId, h } from "/shared/dom.js";
import { setUpAccountForm, showAccounts } from "./accounts.js";
import { openLogin } from "./login.js";
import { modelPicker } from "./models.js";

// The catalog is plain data, so the list is on screen before the server has probed anything.
const runtimes = [
  ...Object.values(CATALOG).filter(({ binary }) => binary),
  { id: "anthropic_api", label: "Anthropic API" },
  { id: "openai_api", label: "OpenAI API" },
  { id: "gemini_api", label: "Gemini API" },
];
const reports = new Map();
const badges = new Map(runtimes.map(({ id }) => [id, h("span", {})]));
let selected;

const showProblem = (error) => byId("problem").replaceChildren(error.message);
window.onunhandledrejection = ({ reason }) => showProblem(reason);

function stateOf(report) {
  if (!report) return ["quiet", "Checking…"];
  if (!report.installed) return ["quiet", "Not installed"];
  if (report.signedIn === false) return ["warn", report.path ? "Signed out" : "No key"];
  if (report.coolingUntil) return ["warn", `Cooling until ${clock(report.coolingUntil)}`];
  if (!report.ok) return ["bad", "Blocked"];
  return ["good", report.signedIn ? "Ready" : "Installed"];
}

function clock(time) {
  const day = time - Date.now() > 20 * 3_600_000 ? { month: "short", day: "numeric" } : {};
  return new Date(time).toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
}

function badge(report) {
  const [tone, text] = stateOf(report);
  return h("span", { className: `badge ${tone}` }, text);
}

function nextStep({ installed, installCommand, signedIn, message }, canSignIn) {
  const line = (...content) => h("p", { className: "quiet" }, content);
  if (!installed) return line("Install it with ", h("code", {}, installCommand));
  if (signedIn === false) return line(canSignIn ? "Sign in, or add an account below." : "Add an account below.");
  return message && line(message);
}

function showSummary() {
  const { id, label, terms, deprecated, verified, binary } = selected;
  const report = reports.get(id);
  const facts = [
    report?.version && `Version ${report.version}`,
    binary && (verified ? `tested on ${verified}` : "untested"),
  ];
  const canSignIn = report?.installed && report.login && report.login !== "none";
  const lines = [
    h(
      "div",
      { className: "row" },
      h("h2", {}, label),
      badge(report),
      h("span", { className: "quiet facts" }, facts.filter(Boolean).join(", ")),
      canSignIn && h("button", { onclick: () => openLogin(id, label, () => check(id, true)) }, "Sign in"),
    ),
    report && nextStep(report, canSignIn),
    deprecated && h("p", { className: "note bad" }, h("strong", {}, "Deprecated. "), deprecated),
    terms && h("p", { className: "note warn" }, h("strong", {}, "Vendor terms. "), terms),
  ];
  byId("summary").replaceChildren(...lines.filter(Boolean));
}

async function select(runtime) {
  selected = runtime;
  for (const button of byId("runtimes").children) button.ariaCurrent = String(button.value === runtime.id);
  showSummary();
  byId("models").replaceChildren(h("p", { className: "quiet" }, "Asking for its models…"));
  const models = await (await api(`models/${runtime.id}`)).json();
  if (selected === runtime) byId("models").replaceChildren(...modelPicker(runtime.id, models, update));
}

async function check(id, refresh) {
  reports.set(id, await (await api(`status/${id}`, refresh ? { body: {} } : {})).json());
  badges.get(id).replaceChildren(badge(reports.get(id)));
  if (id === selected.id) showSummary();
}

/** One request each, so that a slow binary holds up no other. */
function update(refresh = false) {
  byId("problem").replaceChildren();
  return Promise.all([showAccounts(), ...runtimes.map(({ id }) => check(id, refresh))]);
}

for (const runtime of runtimes) {
  const { id, label } = runtime;
  badges.get(id).append(badge());
  byId("runtimes").append(
    h("button", { className: "runtime", value: id, onclick: () => select(runtime) }, label, badges.get(id)),
  );
}
byId("refresh").onclick = () => update(true);
setUpAccountForm(update);
select(runtimes[0]);
update();
byId("scripted").hidden = !(await (await api("mode")).json()).isScripted;
