import { EMPTY_VIEW, readEvents, reduceView } from "/lib/web.js";
import { api, byId, dollars, errorNote, h } from "/shared/dom.js";
import { renderAnswer } from "./answer.js";

const demoTenants = await (await api("demo")).json();
const tokenField = byId(demoTenants.length > 0 ? "tenant" : "token");
const [log, input] = [byId("log"), byId("prompt")];
/** Aborted on leaving a conversation, so that nothing of it is drawn into the next. */
let visit = new AbortController();
/** Set while this page's message is being answered. */
let turn;
/** Settles when the history has been drawn. A message waits for that. */
let opening;

const conversation = (route = "conversations") => `${route}/${location.hash.slice(1)}`;
const scrollDown = () => byId("scroller").scrollTo(0, byId("scroller").scrollHeight);

function call(path, options) {
  const headers = { authorization: `Bearer ${tokenField.value.trim()}` };
  return api(path, { signal: visit.signal, headers, ...options });
}

function showError(error) {
  if (error.name === "AbortError") return;
  log.append(errorNote(error.message));
  scrollDown();
}

/** Adds a turn to the log, and returns the function that draws its view. */
function addTurn(prompt) {
  const answer = h("div", { className: "answer" });
  const element = h("div", { className: "turn" }, h("p", { className: "question" }, prompt), answer);
  log.append(element);

  function decide(id, approved) {
    input.focus();
    call(conversation("approvals"), { body: { call: id, approved } }).catch(showError);
  }

  return (view) => {
    // The same prompt takes an unfinished turn up, and its earlier calls are not sent again.
    function again() {
      element.remove();
      ask(prompt, { ...EMPTY_VIEW, parts: view.parts.filter(({ type }) => type === "tool") });
    }
    answer.replaceChildren(...renderAnswer(view, { decide, again }));
    // The question, not a button: a key that was meant for the message must not answer it.
    if (!input.value) answer.querySelector(".approval")?.focus();
    scrollDown();
  };
}

async function showBudget() {
  const { spentUsd, unpricedUsd, budgetUsd } = await (await call("budget")).json();
  byId("budget").textContent = `${dollars(spentUsd + unpricedUsd)} of ${dollars(budgetUsd)} this month`;
}

async function showHistory() {
  let running;
  do {
    const history = await (await call(conversation())).json();
    running = history.running;
    log.replaceChildren();
    for (const { prompt, view } of history.turns) addTurn(prompt)(view);
    if (running) addTurn(running)(EMPTY_VIEW);
  } while (running);
}

function openConversation() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  setTurn(undefined);
  if (!location.hash) history.replaceState(null, "", `#${crypto.randomUUID()}`);
  sessionStorage.token = tokenField.value;
  log.replaceChildren();
  byId("budget").replaceChildren();
  if (!tokenField.value) return tokenField.focus();
  input.focus();
  log.ariaBusy = "true";
  opening = showHistory().then(showBudget).catch(showError);
  opening.then(() => {
    if (!signal.aborted) log.ariaBusy = "false";
  });
}

async function ask(prompt, view = EMPTY_VIEW) {
  const left = visit.signal;
  const { signal } = setTurn(new AbortController());
  input.focus();
  await opening;
  if (left.aborted) return;
  const draw = addTurn(prompt);
  draw(view);
  try {
    const response = await call(conversation(), { body: { prompt }, signal: AbortSignal.any([signal, left]) });
    for await (const event of readEvents(response)) {
      view = reduceView(view, event);
      draw(view);
    }
  } catch ({ message }) {
    draw({ ...view, error: signal.aborted ? { kind: "aborted", message: "The answer was stopped." } : { message } });
  }
  if (left.aborted) return;
  setTurn(undefined);
  // Reading the conversation waits until a stopped turn has ended, and so has been charged.
  await call(conversation())
    .then(showBudget)
    .catch(() => {});
}

function setTurn(controller) {
  turn = controller;
  Object.assign(byId("send"), { hidden: Boolean(turn), disabled: Boolean(turn) });
  byId("stop").hidden = !turn;
  return turn;
}

window.onhashchange = openConversation;
tokenField.onchange = openConversation;
byId("new").onclick = () => location.assign(`#${crypto.randomUUID()}`);
byId("stop").onclick = () => {
  turn.abort();
  input.focus();
};
byId("suggestion").onclick = ({ target }) => ask(target.textContent);
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  if (input.value.trim()) ask(input.value);
  input.value = "";
};

byId("tenant").append(...demoTenants.map(({ name, token }) => new Option(name, token)));
byId("scripted").hidden = demoTenants.length === 0;
tokenField.hidden = false;
tokenField.value = sessionStorage.token ?? tokenField.value;
openConversation();
