import { h } from "/shared/dom.js";

const TONES = { running: "warn", completed: "good", approved: "good", failed: "bad" };
const badge = (word) => h("span", { className: `badge ${TONES[word] ?? "quiet"}` }, word);
const spacer = () => h("span", { className: "spacer" });

/** The elements for one run's view. `decide(id, approved)` answers an approval. */
export function renderAnswer(view, decide) {
  return [...view.parts.map((part) => renderPart(part, view, decide)), renderStatus(view)].filter(Boolean);
}

function renderPart(part, view, decide) {
  switch (part.type) {
    case "text":
      return h("p", { className: "text" }, part.text);
    case "tool": {
      const input = h("code", { className: "quiet" }, JSON.stringify(part.input));
      return h("div", { className: "tool row" }, h("code", {}, part.name), input, spacer(), badge(part.status));
    }
    case "switch":
      return h("p", { className: "switch" }, `${part.from} stopped (${part.reason}), so ${part.to} took over`);
    case "data":
      return renderApproval(part, view, decide);
  }
}

function renderApproval(part, view, decide) {
  const { approval, question, answer } = part.data;
  // It is sent twice: as a question, then with its answer.
  if (part !== view.parts.findLast(({ data }) => data?.approval === approval)) return undefined;
  const controls =
    answer || view.status !== "running"
      ? badge(answer ?? "unanswered")
      : [
          h("button", { onclick: () => decide(approval, false) }, "Decline"),
          h("button", { className: "primary", onclick: () => decide(approval, true) }, "Approve"),
        ];
  return h("div", { className: "approval row" }, h("strong", {}, question), spacer(), controls);
}

function renderStatus({ status, runtime, model, error }) {
  if (error) return h("p", { className: "bad", role: "alert" }, error.message);
  return h(
    "p",
    { className: "quiet" },
    status === "running" ? `${runtime} is working…` : `Answered by ${runtime} · ${model}`,
  );
}
