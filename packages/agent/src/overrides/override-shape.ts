import { EFFORTS } from "@understudy/core";
import type { CatalogEntry, EntryOverride } from "@understudy/core/catalog";
import { anyJson, exactText, fields, flag, flagOr, listOf, mapOf, number, oneOf, type Shape, text } from "./shape.ts";

/** The short format, for a CLI that prints its answer as text. */
interface ShortFields {
  readonly description?: string | null;
  readonly template?: readonly string[] | null;
  readonly model_chain?: readonly string[] | null;
  readonly env_keys?: readonly string[] | null;
  readonly extra_args?: readonly string[] | null;
}

export type HarnessOverride = Omit<EntryOverride, "id"> & ShortFields;

/** Naming the catalog's own types makes a field that is added there a compile error here. */
type Part<Key extends keyof CatalogEntry> = NonNullable<CatalogEntry[Key]>;

export function overrideShape(): Shape {
  const texts = listOf(text);
  const argv = listOf(exactText);
  const variables = mapOf(exactText);
  const levels = listOf(oneOf(...EFFORTS));
  const ways = listOf(oneOf("native", "os-sandbox", "no-shell"));
  return fields<HarnessOverride>({
    description: text,
    template: argv,
    model_chain: texts,
    env_keys: texts,
    extra_args: argv,
    label: text,
    aliases: texts,
    provider: text,
    binary: text,
    verified: text,
    terms: text,
    deprecated: text,
    optIn: flag,
    families: texts,
    models: texts,
    qualifiedModels: flag,
    needsModel: flag,
    args: argv,
    env: variables,
    renameFlags: mapOf(argv),
    instructionFiles: texts,
    workspaceSettings: texts,
    install: fields({
      channel: oneOf("npm", "pypi", "script", "manual"),
      package: text,
      url: text,
      minimumNode: number,
    }),
    login: fields<Part<"login">>({
      flow: oneOf("paste-back", "callback", "device-code", "browser", "terminal", "none"),
      args: argv,
      env: variables,
      subscription: flag,
      model: text,
    }),
    auth: fields<Part<"auth">>({
      keyVariable: text,
      baseUrlKeyVariable: text,
      keySources: texts,
      ignoreEnvironment: flag,
      tokenVariable: text,
      baseUrlVariable: text,
      baseUrlSources: texts,
      ownEndpoints: text,
      keyring: flagOr(texts),
      loginOutranksKey: flag,
    }),
    home: fields<Part<"home">>({
      path: text,
      variable: text,
      private: flag,
      fixedLogin: flag,
      database: text,
      renewal: mapOf(anyJson),
      login: texts,
      settings: texts,
      sessions: texts,
      shared: texts,
    }),
    relay: fields<Part<"relay">>({ endpoints: mapOf(text), parts: mapOf(mapOf(anyJson)) }),
    modelSelection: fields({ form: oneOf("flag", "joined", "variable", "none"), flag: text, variable: text }),
    efforts: fields<Part<"efforts">>({ levels, models: mapOf(levels) }),
    features: fields<Part<"features">>({
      streaming: flag,
      system: flag,
      output: flag,
      noTools: flag,
      baseUrl: flag,
      resume: flagOr(oneOf("same-setup")),
      images: flagOr(oneOf("read-tool")),
      mcp: flagOr(oneOf("relay", "merge")),
      usage: flagOr(oneOf("live")),
    }),
    permissions: fields<Part<"permissions">>({ "read-only": ways, "workspace-write": ways }),
    // The runtime checks the patterns and placeholders inside these when it is made.
    promptEscapes: mapOf(anyJson),
    probes: mapOf(mapOf(anyJson)),
    failures: listOf(mapOf(text)),
    parts: mapOf(mapOf(anyJson)),
    mcp: mapOf(anyJson),
    output: mapOf(anyJson),
  });
}
