import { matchName } from "@understudy/accounts/internal";
import { invalid, messageOf, unknownName } from "@understudy/core/internal";
import { CONFIG_VARIABLE, type Override } from "../overrides/harness-config.ts";
import { catalogKinds, httpKinds, type RuntimeKind } from "./runtime-kinds.ts";

/** Every runtime that an id can name. */
export class RuntimeTable {
  /** Those with a real catalog entry. */
  readonly catalog: readonly RuntimeKind[];
  readonly all: readonly RuntimeKind[];
  readonly ids: readonly string[];

  constructor(overrides: ReadonlyMap<string, Override>) {
    this.catalog = catalogKinds(overrides);
    const kinds = [...this.catalog, ...httpKinds()];
    this.all = kinds.filter((kind) => kinds.find(({ id }) => id === kind.id) === kind);
    this.ids = this.all.map(({ id }) => id);
    for (const kind of this.catalog) if (kind.override) checkOverridden(kind);
  }

  find(name: string): RuntimeKind | undefined {
    return (
      this.all.find(({ id }) => id === name) ??
      this.all.find(({ id, entry }) => matchName(name, [id, ...(entry.aliases ?? [])]))
    );
  }

  /** Throws `invalid_request`, naming the valid ids and the near miss. */
  get(name: string): RuntimeKind {
    const kind = this.find(String(name));
    if (!kind) throw invalid(unknownName("runtime", String(name), this.ids));
    return kind;
  }

  /** A provider's HTTP API: its native one where we have that. */
  apiOf(provider: string | undefined): RuntimeKind | undefined {
    return this.all.find(({ type, entry }) => (type === "api" || type === "preset") && entry.provider === provider);
  }
}

/** Making a runtime starts nothing, and finds a bad pattern or placeholder now rather than in the middle of a chain. */
function checkOverridden({ id, entry: { install }, create, override }: RuntimeKind): void {
  try {
    const field = install?.channel === "npm" || install?.channel === "pypi" ? "package" : "url";
    if (install && !(install.channel && field in install))
      throw invalid(`${id}.install needs a channel and a ${field}.`);
    create({});
  } catch (error) {
    throw invalid(`${override?.source ?? CONFIG_VARIABLE}: ${messageOf(error)}`);
  }
}
