import { PROVIDERS } from "/lib/provider-env.js";
import { api, byId, dollars, h } from "/shared/dom.js";
import { table } from "./table.js";

export async function showAccounts() {
  const budgets = await (await api("accounts")).json();
  const rows = budgets.map(({ account, provider, spentUsd, unpricedUsd, budgetUsd }) => [
    account,
    PROVIDERS[provider].label,
    dollars(spentUsd) + (unpricedUsd > 0 ? ` + ${dollars(unpricedUsd)} estimated` : ""),
    budgetUsd === undefined ? "No limit" : dollars(budgetUsd),
    budgetUsd > 0 && h("progress", { max: budgetUsd, value: spentUsd + unpricedUsd, ariaLabel: "Budget used" }),
  ]);
  byId("accounts").replaceChildren(
    rows.length > 0
      ? table(["Account", "Provider", "Spent this month", "Budget", ""], rows)
      : h("p", { className: "quiet" }, "None yet. Runtimes use their own sign-in, or a key in the environment."),
  );
}

export function setUpAccountForm(afterAdding) {
  const form = byId("account-form");
  const { provider, account, apiKey, budget } = form.elements;

  function showHint() {
    const { label, keyPrefixes, consoleUrl } = PROVIDERS[provider.value];
    const key = apiKey.value.trim();
    const isUnusual = key && keyPrefixes.length > 0 && !keyPrefixes.some((prefix) => key.startsWith(prefix));
    apiKey.placeholder = keyPrefixes.length > 0 ? `${keyPrefixes[0]}…` : "";
    byId("key-hint").replaceChildren(
      h("span", { className: "warn" }, isUnusual && `${label} keys usually start with ${keyPrefixes.join(" or ")}. `),
      h("a", { href: consoleUrl, target: "_blank", rel: "noreferrer" }, `Get a key from ${label}`),
      ". The key is kept on this machine, encrypted.",
    );
  }

  form.oninput = showHint;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const monthlyBudgetUsd = budget.value ? Number(budget.value) : undefined;
    try {
      await api("accounts", {
        body: { id: account.value, provider: provider.value, apiKey: apiKey.value, monthlyBudgetUsd },
      });
    } catch (error) {
      return byId("key-hint").replaceChildren(h("span", { className: "bad" }, error.message));
    }
    form.reset();
    showHint();
    await afterAdding();
  };
  provider.append(...Object.values(PROVIDERS).map(({ id, label }) => new Option(label, id)));
  showHint();
}
