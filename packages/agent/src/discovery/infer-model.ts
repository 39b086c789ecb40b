import { compact, splitModelId } from "@understudy/core/internal";
import { findProvider } from "@understudy/core/provider-env";
import type { RuntimeKind } from "../registry/runtime-kinds.ts";
import type { RuntimeTable } from "../registry/runtime-table.ts";
import type { InferredModel } from "./definition.ts";

/** The longest family prefix wins. In a tie, a CLI comes before an API, and a current one before a deprecated one. */
export function inferModel(table: RuntimeTable, typed: string): InferredModel | undefined {
  const { provider, model } = withoutProvider(table, typed);
  const candidates = table.all.filter(({ entry }) => provider === undefined || entry.provider === provider);
  const kind = ownerOf(candidates, model) ?? (provider === undefined ? undefined : table.apiOf(provider));
  return kind && compact({ runtime: kind.id, provider: kind.entry.provider, model });
}

/** Takes off a qualifier that names a provider. Any other is part of the id, as in `kimi-code/kimi-for-coding`. */
export function withoutProvider(table: RuntimeTable, typed: string): { provider?: string; model: string } {
  const id = typed.trim();
  const { qualifier = "", model } = splitModelId(id);
  const provider = findProvider(qualifier)?.id ?? table.apiOf(qualifier.toLowerCase())?.entry.provider;
  return provider === undefined ? { model: id } : { provider, model };
}

export function ownerOf(kinds: readonly RuntimeKind[], model: string): RuntimeKind | undefined {
  const name = model.slice(model.lastIndexOf("/") + 1).toLowerCase();
  const isDeprecated = ({ entry }: RuntimeKind): number => Number(entry.deprecated !== undefined);
  return kinds
    .flatMap((kind) => (kind.entry.families ?? []).map((family) => ({ kind, family: family.toLowerCase() })))
    .filter(({ family }) => name.startsWith(family))
    .sort((a, b) => b.family.length - a.family.length || isDeprecated(a.kind) - isDeprecated(b.kind))[0]?.kind;
}
