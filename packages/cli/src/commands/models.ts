import type { Registry } from "@understudy/agent";
import type { ModelInfo } from "@understudy/core";
import type { Invocation } from "../invocation.ts";
import { count, table, usd } from "../terminal/format.ts";
import { note } from "../terminal/output.ts";
import { withStatusLine } from "../terminal/status-line.ts";

export async function models({
  operands,
  flags,
  home,
  signal,
  report,
}: Invocation<{ refresh?: boolean; update?: boolean }>): Promise<undefined> {
  const { registry, updateModels } = await home();
  if (flags.update) {
    const update = await withStatusLine("fetching models", () => updateModels({ signal }));
    const text = `Saved ${update.models} models in ${update.path}.`;
    if (operands.length === 0) return void report(update, () => text);
    note(text);
  }
  const ids = operands.length > 0 ? operands : idsOf(registry);
  const lists = await withStatusLine("asking for models", () =>
    Promise.all(ids.map((id) => registry.models(id, { refresh: flags.refresh, signal }))),
  );
  const all = lists.flat();
  report(all, () => (all.length > 0 ? modelTable(all) : `No model is known for ${ids.join(", ")}. Is it running?`));
}

function idsOf({ entries }: Registry): string[] {
  return entries.filter(({ binary }) => binary).map(({ id }) => id);
}

function modelTable(all: readonly ModelInfo[]): string {
  return table(all, {
    runtime: ({ runtime }) => runtime,
    model: ({ id, isDefault }) => (isDefault ? `${id} (default)` : id),
    effort: ({ efforts }) => efforts?.join(","),
    context: ({ contextTokens }) => count(contextTokens),
    "in/out per 1m": ({ price }) => price && `${usd(price.input)}/${usd(price.output)}`,
    source: ({ source }) => source,
  });
}
